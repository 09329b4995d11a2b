#pragma once

#include <filesystem>
#include <optional>

#include <unistd.h>

#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// The descriptor that a name such as `/dev/stdout` or `/dev/fd/3` stands for.
inline std::optional<int> descriptor_named(const std::filesystem::path& path) {
  if (path == "/dev/stdin") return STDIN_FILENO;
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  return parse_integer<int>(path.filename().native());
}

/// The same, plus `-` for the standard output. Write to a `dup` of it: reopening the path would truncate or replace
/// the file that it is redirected to.
inline std::optional<int> output_descriptor_named(const std::filesystem::path& path) {
  return path == "-" ? STDOUT_FILENO : descriptor_named(path);
}

}  // namespace gangway::detail
