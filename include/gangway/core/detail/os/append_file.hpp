#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// An unbuffered log file, which other processes can follow as it grows. `-` is the standard output.
class append_file {
 public:
  enum class open_mode { truncate, append };

  append_file(const std::filesystem::path& path, open_mode how);

  /// Overwrites or continues an earlier log of this `kind`, recognized by its `first_bytes`, and refuses any other
  /// file. If a user forgets a flag's value, the path is the next argument, which may be their program or its input.
  static append_file replacing(const std::filesystem::path& path, std::string_view kind, std::string_view first_bytes,
                               open_mode how = open_mode::truncate);

  void append(std::string_view text) const { check(write_all(file_.get(), text)); }

 private:
  void check(bool succeeded) const;

  std::string name_;
  descriptor file_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/append_file.ipp>
#endif
