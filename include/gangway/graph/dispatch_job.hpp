#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/dispatch_options.hpp>

namespace gangway {

struct dispatch_job_options {
  dispatch_options dispatch;
  /// With a folder, a job that fails keeps its unfinished files, and the next continues if the input is unchanged.
  checkpoint_options checkpoints;
  /// Called on rank 0 when the job resumes from a checkpoint, with the number of finished stages.
  progress_callback on_resume;
  std::optional<std::uint32_t> parts_from;  ///< See `read_assignment`.
};

/// `gangway dispatch` as a library call: the driver's and the workers' side of an elastic job that does what
/// `dispatch_graph` does. It is used like `cut_job`. The driver and all workers must see the same output folder.
class dispatch_job {
 public:
  /// The first two paths are those of `cut_job`. No file is opened yet.
  dispatch_job(std::filesystem::path dataset_path, std::filesystem::path parts, std::filesystem::path folder,
               dispatch_job_options options = {});
  dispatch_job(const dispatch_job&) = delete;
  dispatch_job& operator=(const dispatch_job&) = delete;
  /// Waits for the driver's store to close, so the object must outlive the driver.
  ~dispatch_job();

  /// Call it from `job_options::on_start`. It locks the output folder, and serves streamed input to the workers.
  void start(const job_endpoints& driver);

  /// The worker function.
  void work(worker& self);

  /// Throws the job's failure, if any. In the driver, it puts the output in place and returns what was written.
  std::optional<dispatch_report> finish(const job_result& result);

 private:
  struct impl;

  std::unique_ptr<impl> impl_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/dispatch_job.ipp>
#endif
