#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/io/even_split.hpp>

namespace gangway::detail {

/// A regular file, read at explicit offsets. It uses `pread` and not `mmap`, so that a file that shrinks gives an error
/// instead of SIGBUS.
class input_file {
 public:
  explicit input_file(const std::filesystem::path& path) : input_file{path, path.string()} {}

  /// `name` is used in messages.
  input_file(const std::filesystem::path& path, std::string name);

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }

  /// Opens the same file again in this process, even if it has no name. Valid while this object lives.
  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

  /// Fills `buffer` from `offset`, or less of it at the end of the file. Returns the filled part.
  std::string_view read(std::uint64_t offset, std::span<char> buffer) const;

  /// `name:line` of the byte at `offset`. It scans the file from its start, so use it only for errors.
  std::string location_of(std::uint64_t offset) const;

 private:
  std::string name_;
  descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/input_file.ipp>
#endif
