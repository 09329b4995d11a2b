#pragma once

#include <cstdint>
#include <filesystem>
#include <random>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>

// What the generator, the importer and the random partitioner share.
namespace gangway::detail {

/// The standard fixes the output of `mt19937_64` but not of its distributions, and a seed has to give the same files
/// with every compiler.
class portable_random {
 public:
  explicit portable_random(std::uint64_t seed) : engine_{seed} {}

  std::uint64_t below(std::uint64_t limit) { return scaled_below(limit, engine_()); }

 private:
  std::mt19937_64 engine_;
};

inline void write_number(atomic_file& file, std::uint64_t number, char then) {
  const fmt::format_int digits{number};
  file.write({digits.data(), digits.size()});
  file.write({&then, 1});
}

inline bool is_taken(const std::filesystem::path& path) { return ::access(path.c_str(), F_OK) == 0; }

/// A folder to write to. What had to be made for it is removed again if it ends up empty.
class output_folder {
 public:
  explicit output_folder(std::filesystem::path path) : path_{std::move(path)} {
    for (auto above = path_; above.has_relative_path() && !is_taken(above); above = above.parent_path()) {
      made_.push_back(above);
    }
    make_folder(path_);
  }
  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;
  ~output_folder() {
    for (const auto& folder : made_) ::rmdir(folder.c_str());
  }

  const std::filesystem::path& path() const { return path_; }

  /// Refuses at once what could only end in a full disk.
  void expect_room(std::uint64_t least_bytes) const {
    std::error_code problem;
    // Some file systems report no sizes at all.
    if (const auto disk = space(path_, problem); !problem && disk.capacity > 0 && disk.free < least_bytes) {
      fail(errc::system, "{} has room for {} bytes, and at least {} are needed", path_.string(), disk.free,
           least_bytes);
    }
  }

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_;  ///< The innermost first.
};

/// Removes the file that makes a folder's other files valid, so that a run that is killed while it replaces them
/// leaves no mix of old and new that could be read.
inline void withdraw(const std::filesystem::path& index) {
  if (::unlink(index.c_str()) != 0 && errno != ENOENT) fail_system("cannot replace {}", index.string());
}

}  // namespace gangway::detail
