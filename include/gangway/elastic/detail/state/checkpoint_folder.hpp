#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// The bytes of one commit.
struct saved_state {
  std::uint64_t number = 0;   ///< Commits since the job first began.
  std::uint32_t version = 0;  ///< Of the user's layout.
  std::vector<std::byte> bytes;
};

/// Checkpoints, one file each, in the format that docs/state.md gives.
///
/// Files are named by their commit, so a writer that was frozen and evicted cannot wake up and replace a newer one.
class checkpoint_folder {
 public:
  explicit checkpoint_folder(std::filesystem::path folder) : folder_{std::move(folder)} {}

  std::filesystem::path file_of(std::uint64_t number) const { return folder_ / name_of(number); }

  /// Makes the folder, so that one that cannot be written fails at the start and not at the first checkpoint.
  void prepare() const;

  /// The commits that have a checkpoint here.
  std::set<std::uint64_t> numbers() const;

  /// Of older files, only the newest stays.
  void write(const saved_state& saved) const;

  saved_state read(std::uint64_t number) const;

 private:
  static constexpr std::string_view prefix = "commit-";

  struct header {
    std::array<char, 8> magic{'G', 'A', 'N', 'G', 'W', 'A', 'Y', 'S'};
    std::uint32_t format = 1;
    std::uint32_t version = 0;
    std::uint64_t number = 0;
    std::uint64_t bytes = 0;
  };
  static_assert(sizeof(header) == 32);

  static std::string name_of(std::uint64_t number) { return fmt::format("{}{:012}.checkpoint", prefix, number); }

  static digest digest_of(const header& head, std::span<const std::byte> bytes);

  [[noreturn]] static void damaged(const std::filesystem::path& file, std::string_view cause);

  std::filesystem::path folder_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/checkpoint_folder.ipp>
#endif
