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

namespace gangway::detail {

/// One of several near-equal, consecutive parts of something.
struct piece {
  std::uint64_t index = 0;
  std::uint64_t of = 1;

  std::uint64_t begin_in(std::uint64_t total) const { return index * (total / of) + std::min(index, total % of); }
  std::uint64_t end_in(std::uint64_t total) const { return piece{index + 1, of}.begin_in(total); }
};

/// How many pieces of at most `limit` make `total`. Nothing is one piece, so that an empty file is looked at too.
std::uint64_t pieces_in(std::uint64_t total, std::uint64_t limit);

/// A file of which each member reads some pieces. It is read rather than mapped, so that a file that shrinks is an
/// error and not a SIGBUS.
class input_file {
 public:
  explicit input_file(const std::filesystem::path& path) : input_file{path, path.string()} {}

  /// `name` is what messages call it.
  input_file(const std::filesystem::path& path, std::string name);

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }

  /// Fills `buffer` from `offset` on, or as much of it as the file has bytes for.
  std::string_view read(std::uint64_t offset, std::span<char> buffer) const;

  /// `name:line` of the byte at `offset`. This reads all that comes before, so it is for errors only.
  std::string place_of(std::uint64_t offset) const;

 private:
  std::string name_;
  descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/input_file.ipp>
#endif
