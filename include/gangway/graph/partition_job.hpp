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
class partition_folder;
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
  /// The partitioning goes into `folder`, which all hosts share, unless that is `-`. No file is opened yet.
  partition_job(std::filesystem::path dataset_path, std::filesystem::path folder, partition_job_options options);
  partition_job(const partition_job&) = delete;
  partition_job& operator=(const partition_job&) = delete;
  ~partition_job();

  /// Call it from `job_options::on_start`. It locks the folder.
  void start(const job_endpoints& driver);

  /// The worker function.
  void work(worker& self);

  /// Throws the job's failure, if any. In the driver it puts the files in place and returns the result.
  std::optional<partition_job_result> finish(const job_result& result);

 private:
  std::filesystem::path dataset_, folder_;
  partition_job_options options_;
  std::unique_ptr<detail::job_harness> harness_;
  std::unique_ptr<detail::partition_folder> output_;  ///< In the driver only.
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/partition_job.ipp>
#endif
