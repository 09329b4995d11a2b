#pragma once

#include <cstdlib>
#include <filesystem>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/store/detail/value_file.hpp>

namespace gangway::detail {

GANGWAY_INLINE value_file::extent value_file::append(std::string_view value) {
  if (!file_) {
    std::string path = std::filesystem::path{variable("TMPDIR").value_or("/tmp")} / "gangway-XXXXXX";
    file_ = descriptor::checked(::mkostemp(path.data(), O_CLOEXEC), "cannot create a file for the store in TMPDIR");
    ::unlink(path.c_str());
  }
  if (::lseek(file_.get(), static_cast<off_t>(size_), SEEK_SET) < 0 || !write_all(file_.get(), value)) {
    fail_system("cannot write the store's file in TMPDIR");
  }
  return {std::exchange(size_, size_ + value.size()), value.size()};
}

GANGWAY_INLINE std::string value_file::read(extent where) const {
  std::string value(where.size, '\0');
  if (::pread(file_.get(), value.data(), value.size(), static_cast<off_t>(where.offset)) != std::ssize(value)) {
    fail_system("cannot read the store's file in TMPDIR");
  }
  return value;
}

}  // namespace gangway::detail
