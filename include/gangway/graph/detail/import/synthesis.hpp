#pragma once

#include <cstdint>
#include <filesystem>
#include <random>
#include <vector>

#include <gangway/core/detail/config.hpp>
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

void write_number(atomic_file& file, std::uint64_t number, char then);

inline bool is_taken(const std::filesystem::path& path) { return ::access(path.c_str(), F_OK) == 0; }

/// A folder to write to. What had to be made for it is removed again if it ends up empty.
class output_folder {
 public:
  explicit output_folder(std::filesystem::path path);
  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;
  ~output_folder();

  const std::filesystem::path& path() const { return path_; }

  /// Refuses at once what could only end in a full disk.
  void expect_room(std::uint64_t least_bytes) const;

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_;  ///< The innermost first.
};

/// Removes the file that makes a folder's other files valid, so that a run that is killed while it replaces them
/// leaves no mix of old and new that could be read.
void withdraw(const std::filesystem::path& index);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/synthesis.ipp>
#endif
