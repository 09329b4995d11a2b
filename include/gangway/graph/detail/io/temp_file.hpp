#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// An unlinked temporary file, so that even a killed process leaves nothing behind.
class temp_file {
 public:
  temp_file() : temp_file{temporary_folder(), " (TMPDIR chooses the folder)"} {}

  /// `advice` follows the folder's name in messages.
  explicit temp_file(const std::filesystem::path& folder, std::string_view advice = "");

  std::uint64_t size() const { return size_; }

  void append(std::string_view bytes);

  /// Opens the bytes appended so far. The result stays valid after this object is destroyed.
  input_file open() const { return open(name_); }
  input_file open(std::string name) const { return {fmt::format("/proc/self/fd/{}", file_.get()), std::move(name)}; }

  void copy_to(atomic_file& output) const;

 private:
  static std::filesystem::path temporary_folder();

  std::string name_;
  descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/temp_file.ipp>
#endif
