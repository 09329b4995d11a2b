#pragma once

#include <gangway/graph/detail/import/synthesis.hpp>

namespace gangway::detail {

GANGWAY_INLINE void write_number(atomic_file& file, std::uint64_t number, char then) {
  const fmt::format_int digits{number};
  file.write({digits.data(), digits.size()});
  file.write({&then, 1});
}

GANGWAY_INLINE output_folder::output_folder(std::filesystem::path path) : path_{std::move(path)} {
  for (auto above = path_; above.has_relative_path() && !is_taken(above); above = above.parent_path()) {
    made_.push_back(above);
  }
  make_folder(path_);
}

GANGWAY_INLINE output_folder::~output_folder() {
  for (const auto& folder : made_) ::rmdir(folder.c_str());
}

GANGWAY_INLINE void output_folder::expect_room(std::uint64_t least_bytes) const {
  std::error_code problem;
  // Some file systems report no sizes at all.
  if (const auto disk = space(path_, problem); !problem && disk.capacity > 0 && disk.free < least_bytes) {
    fail(errc::system, "{} has room for {} bytes, and at least {} are needed", path_.string(), disk.free, least_bytes);
  }
}

GANGWAY_INLINE void withdraw(const std::filesystem::path& index) {
  if (::unlink(index.c_str()) != 0 && errno != ENOENT) fail_system("cannot replace {}", index.string());
}

}  // namespace gangway::detail
