#pragma once

#include <filesystem>
#include <memory>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/lookup_file_options.hpp>

namespace gangway {

/// `gangway lookup --dataset` as a library call: the driver's and the workers' side of an elastic job that looks up a
/// file of node IDs. It is used like `cut_job`. The driver collects the answers in an unnamed file under
/// `TMPDIR`, and writes the output only if the whole job succeeds.
class lookup_job {
 public:
  /// The paths are those of `read_dataset` and `read_assignment`. `parts` and `options.ids` may also be pipes, or `-`
  /// for the standard input. No file is opened yet.
  lookup_job(std::filesystem::path dataset_path, std::filesystem::path parts, lookup_file_options options);
  lookup_job(const lookup_job&) = delete;
  lookup_job& operator=(const lookup_job&) = delete;
  /// Waits for the driver's store to close, so the object must outlive the driver.
  ~lookup_job();

  /// Call it from `job_options::on_start`. It opens the output, reads streamed input, and serves that to the workers.
  void start(const job_endpoints& driver);

  /// The worker function.
  void work(worker& self);

  /// Throws the job's failure, if any. In the driver, it writes the output.
  void finish(const job_result& result);

 private:
  struct impl;

  std::unique_ptr<impl> impl_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/lookup_job.ipp>
#endif
