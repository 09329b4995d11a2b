#pragma once

#include <fstream>

#include <gangway/core/detail/os/append_file.hpp>
#include <gangway/core/detail/os/descriptor_name.hpp>

namespace gangway::detail {

GANGWAY_INLINE append_file::append_file(const std::filesystem::path& path, open_mode how)
    : name_{path == "-" ? "the standard output" : path.string()} {
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (how == open_mode::truncate ? O_TRUNC : 0);
  const auto inherited = output_descriptor_named(path);
  file_ = descriptor{inherited ? ::fcntl(*inherited, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), flags, 0666)};
  check(static_cast<bool>(file_));
}

GANGWAY_INLINE append_file append_file::replacing(const std::filesystem::path& path, std::string_view kind,
                                                  std::string_view first_bytes, open_mode how) {
  std::error_code reported_by_open;
  if (!output_descriptor_named(path) && is_regular_file(path, reported_by_open)) {
    std::string found(first_bytes.size(), '\0');
    found.resize(std::ifstream{path}.read(found.data(), std::ssize(found)).gcount());
    if (!first_bytes.starts_with(found)) {
      fail(errc::invalid_argument, "{} holds something other than {}; remove it, or choose another name", path.string(),
           kind);
    }
  }
  return {path, how};
}

GANGWAY_INLINE void append_file::check(bool succeeded) const {
  if (!succeeded) fail_system("cannot write {}", name_);
}

}  // namespace gangway::detail
