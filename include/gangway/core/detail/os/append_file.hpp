#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include <fcntl.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/descriptor_name.hpp>

namespace gangway::detail {

/// A log that others may follow: what is appended is in the file at once. `-` is the standard output.
class append_file {
 public:
  enum class opening { afresh, continued };

  append_file(const std::filesystem::path& path, opening how);

  /// In place of an earlier log of this `kind`, known by its `first_bytes`, but of no other file. A flag whose value
  /// was forgotten takes the next word, which may well be the program or its input.
  static append_file replacing(const std::filesystem::path& path, std::string_view kind, std::string_view first_bytes);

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
