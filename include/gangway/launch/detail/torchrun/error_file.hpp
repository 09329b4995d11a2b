#pragma once

#include <filesystem>
#include <string>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/elastic/detail/protocol/agent_messages.hpp>

namespace gangway::detail::control {

/// A worker's `TORCHELASTIC_ERROR_FILE`, where PyTorch's `@record` writes an exception as soon as it is raised.
class error_file {
 public:
  /// With an empty `folder` the file is in memory, so that nothing is left behind.
  explicit error_file(const std::filesystem::path& folder);

  const std::string& path() const { return path_; }

  /// Adds the traceback and its age, if the worker has written the file.
  void add_to(worker_exited& report) const;

 private:
  shared_memory memory_;
  std::string path_;
  clock::time_point created_ = clock::now();
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/error_file.ipp>
#endif
