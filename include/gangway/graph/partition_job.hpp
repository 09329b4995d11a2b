#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/partition.hpp>

namespace gangway {
namespace detail {
class job_harness;
}  // namespace detail

struct partition_job_options {
  multilevel_options partition;
  /// With a folder, the job saves its finished levels there, and resumes from them if input and options are unchanged.
  checkpoint_options checkpoints;
};

struct partition_job_result {
  partition_report report;
  std::string list;  ///< If the folder was `-`: a line for each node, as `gpmetis` writes it.
};

/// `gangway partition` as a library call, with the three calls of `cut_job`.
class partition_job {
 public:
  /// Rank 0 writes the partitioning into `folder`, unless that is `-`. No file is opened yet.
  partition_job(std::filesystem::path dataset_path, std::filesystem::path folder, partition_job_options options);
  partition_job(const partition_job&) = delete;
  partition_job& operator=(const partition_job&) = delete;
  ~partition_job();

  /// Call it from `job_options::on_start`.
  void start(const job_endpoints& driver);

  /// The worker function.
  void work(worker& self);

  /// Throws the job's failure, if any. Returns the result in the driver, and nothing in other processes.
  std::optional<partition_job_result> finish(const job_result& result) const;

 private:
  std::filesystem::path folder_;
  partition_job_options options_;
  std::unique_ptr<detail::job_harness> harness_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/partition_job.ipp>
#endif
