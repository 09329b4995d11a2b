#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/cut.hpp>

namespace gangway {
namespace detail {
class job_harness;
}  // namespace detail

struct cut_job_options {
  cut_options cut;
  /// With a folder, the job saves its counts there, and resumes from them if the input files are unchanged.
  checkpoint_options checkpoints;
  /// Turns the report into the job's result. It runs on rank 0, since the driver's host need not have the dataset.
  /// The default is `to_json`.
  std::function<std::string(const dataset&, const cut_report&)> format;
  /// Called on rank 0 when the job resumes from a checkpoint.
  std::function<void(const progress&)> on_resume;
  std::optional<std::uint32_t> parts_from;  ///< See `read_assignment`.
};

/// `gangway cut` as a library call: the driver's and the workers' side of an elastic job that measures a partitioning.
/// Rank 0 emits a `progress` event at each whole percent. Bad input ends the job at once, with one error.
///
///     gangway::cut_job cut{"graph", "graph/parts"};
///     options.on_start = [&](const gangway::job_endpoints& driver) { cut.start(driver); };
///     const gangway::any_job job{discovery, transport, options};
///     std::string json = cut.finish(job.execute([&](gangway::worker& self) { cut.work(self); }));
class cut_job {
 public:
  /// The paths are those of `read_dataset` and `read_assignment`. `parts` may also be a pipe, or `-` for the standard
  /// input, unless the job keeps checkpoints. No file is opened yet.
  cut_job(std::filesystem::path dataset_path, std::filesystem::path parts, cut_job_options options = {});
  cut_job(const cut_job&) = delete;
  cut_job& operator=(const cut_job&) = delete;
  /// Waits for the driver's store to close, so the object must outlive the driver.
  ~cut_job();

  /// Call it from `job_options::on_start`. It reads streamed input, and serves that to the workers.
  void start(const job_endpoints& driver);

  /// The worker function.
  void work(worker& self);

  /// Throws the job's failure, if any. Returns the formatted report in the driver, and nothing in other processes.
  std::string finish(const job_result& result) const;

 private:
  cut_job_options options_;
  std::unique_ptr<detail::job_harness> harness_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/cut_job.ipp>
#endif
