#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/protected_files.hpp>

namespace gangway::detail {

GANGWAY_INLINE protected_files::protected_files(const std::vector<std::filesystem::path>& inputs) {
  for (const auto& input : inputs) {
    struct stat status{};
    const int result = input == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(input.c_str(), &status);
    if (result == 0 && S_ISREG(status.st_mode)) inodes_.emplace(status.st_dev, status.st_ino);
  }
}

GANGWAY_INLINE void protected_files::refuse_to_write(const std::filesystem::path& output) const {
  struct stat status{};
  if (output == "-" || ::stat(output.c_str(), &status) != 0 || !inodes_.contains({status.st_dev, status.st_ino}))
    return;
  fail(errc::invalid_argument, "{} is an input too, and would be replaced; choose another output", output.string());
}

}  // namespace gangway::detail
