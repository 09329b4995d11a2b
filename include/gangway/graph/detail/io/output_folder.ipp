#pragma once

#include <cerrno>
#include <utility>

#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>

namespace gangway::detail {

GANGWAY_INLINE output_folder::output_folder(std::filesystem::path path) : path_{std::move(path)} {
  for (auto folder = path_; folder.has_relative_path() && !path_exists(folder); folder = folder.parent_path()) {
    created_.push_back(folder);
  }
  make_folder(path_);
}

GANGWAY_INLINE output_folder::~output_folder() {
  for (const auto& folder : created_) ::rmdir(folder.c_str());
}

GANGWAY_INLINE void output_folder::require_free_space(std::uint64_t min_bytes) const {
  std::error_code problem;
  // Some file systems report a capacity of 0.
  if (const auto disk = space(path_, problem); !problem && disk.capacity > 0 && disk.free < min_bytes) {
    fail(errc::system, "{} has room for {} bytes, and at least {} are needed", path_.string(), disk.free, min_bytes);
  }
}

GANGWAY_INLINE bool path_exists(const std::filesystem::path& path) { return ::access(path.c_str(), F_OK) == 0; }

GANGWAY_INLINE void remove_if_exists(const std::filesystem::path& file) {
  if (::unlink(file.c_str()) != 0 && errno != ENOENT) fail_system("cannot replace {}", file.string());
}

}  // namespace gangway::detail
