// What the elastic graph jobs share: reading and guarding the input, the worker loop, progress events and the result.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/job/job_cursor.hpp>
#include <gangway/graph/detail/job/job_input.hpp>
#include <gangway/graph/progress.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// What a graph job works with in one generation.
struct graph_generation {
  process_group& group;
  const dataset& graph;
  const assignment& parts;
  const progress_callback& on_progress;
};

/// The driver's and the workers' side of an elastic job over a dataset, and usually its partitioning.
class job_harness {
 public:
  struct settings {
    std::filesystem::path dataset;
    std::filesystem::path parts;              ///< Empty if the job reads no partitioning.
    std::optional<std::uint32_t> parts_from;  ///< See `read_assignment`.
    std::string arguments;                    ///< The job's other arguments, as text. All workers must have the same.
    bool keeps_checkpoints = false;
    progress_callback on_progress;  ///< Rank 0's progress also becomes the job's `progress` events.
  };

  /// Rank 0's return value is the job's result. An error that leaves the group usable must be thrown on all members,
  /// as `run_collectively` does. With `errc::io` it costs the member that had it. Any other ends the job.
  using body = std::function<std::string(const graph_generation&)>;

  explicit job_harness(settings given) : settings_{std::move(given)}, parts_{"parts", settings_.parts} {}

  /// In the driver, before any worker starts.
  void start(const job_endpoints& driver);

  /// The files of the dataset and of the partitioning, as far as this host has them, for `protected_files`.
  std::vector<std::filesystem::path> input_files() const;

  /// In a worker. Runs `work` in each generation. `cursor` is part of `state`.
  void run(worker& self, state_base& state, job_cursor& cursor, const body& work);

  /// Throws the job's failure, if any. Returns the result in the driver, and an empty string in other processes.
  static std::string output_of(const job_result& result);

 private:
  std::string run_generation(worker& self, process_group& group, job_cursor& cursor, const body& work);

  settings settings_;
  job_input parts_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/job_harness.ipp>
#endif
