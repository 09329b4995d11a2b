#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/state/saved_state.hpp>

namespace gangway::detail {

/// Reads and writes the checkpoint files in one folder, in the format that docs/state.md describes.
///
/// Each file is named by its commit, so a writer that was frozen and evicted cannot wake up and replace a newer one.
class checkpoint_folder {
 public:
  explicit checkpoint_folder(std::filesystem::path folder) : folder_{std::move(folder)} {}

  std::filesystem::path file_of(std::uint64_t number) const;

  /// Creates the folder and checks that it is writable, so that a job fails at its start, not at its first checkpoint.
  void prepare() const;

  /// The numbers of the commits that have a checkpoint here.
  std::set<std::uint64_t> numbers() const;

  /// Writes durably and atomically. Then deletes all older checkpoints but the newest of them.
  void write(const saved_state& saved) const;

  saved_state read(std::uint64_t number) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/checkpoint_folder.ipp>
#endif
