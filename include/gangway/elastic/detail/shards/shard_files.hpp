// The shards of one checkpoint, in a folder beside its manifest. docs/checkpoints.md describes the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/shards/shard_values.hpp>
#include <gangway/elastic/detail/state/checkpoint_rank.hpp>

namespace gangway::detail {

class shard_snapshot;

/// The shards of one commit that can be read here.
class shard_files {
 public:
  /// Adds the parts in `folder`, which need not exist. One whose index is damaged, or of another commit, is left out.
  void add(const std::filesystem::path& folder, const checkpoint_rank& rank);

  bool contains(int shard) const { return places_.contains(shard); }
  int count() const { return static_cast<int>(places_.size()); }

  /// Throws if the shard is damaged. Returns the `checkpoint_options::version` that saved it.
  std::uint32_t read(int shard, shard_image& into) const;

 private:
  struct place {
    std::size_t file = 0;
    std::uint32_t version = 0;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::uint64_t hash = 0;
  };

  void add_part(const std::filesystem::path& file, const checkpoint_rank& rank);

  std::vector<std::filesystem::path> files_;
  std::map<int, place> places_;
};

/// Where the shards of the commit go, in a checkpoint folder.
std::filesystem::path shard_folder_of(const std::filesystem::path& folder, const checkpoint_rank& rank);

/// Makes the snapshot's shards durable in a checkpoint folder, except those that are there already. Does the same for
/// the next commit, if that is staged. Returns whether the folder then has every shard of the job.
bool write_shards(const std::filesystem::path& folder, const checkpoint_rank& rank, std::uint32_t version,
                  const shard_snapshot& shards);

/// Whether all of a checkpoint's shards were once known to be written, here or in other folders.
bool is_marked_complete(const std::filesystem::path& shard_folder);
void mark_complete(const std::filesystem::path& shard_folder);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/shards/shard_files.ipp>
#endif
