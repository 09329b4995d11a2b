#pragma once

#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/descriptor_name.hpp>
#include <gangway/core/detail/os/read_file.hpp>

// Streamed input, which only one process can read, and only once.
namespace gangway::detail {

/// Whether `path` is `-`, a pipe, or a name such as `/dev/stdin` that means something else in each process.
inline bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  return path == "-" || descriptor_named(path) || is_other(path, ignored);
}

inline descriptor open_stream(const std::filesystem::path& path) {
  if (path != "-") return open_to_read(path);
  return descriptor::checked(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "cannot read the standard input");
}

}  // namespace gangway::detail
