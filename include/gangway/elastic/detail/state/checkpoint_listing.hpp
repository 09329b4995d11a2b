// The names of the files in a checkpoint folder, and what their headers say.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/elastic/detail/state/checkpoint_format.hpp>

namespace gangway::detail {

struct checkpoint_listing {
  struct readable_file {
    std::filesystem::path path;
    checkpoint_header header;
  };
  struct unreadable_file {
    std::uint64_t number = 0;
    error cause;
  };

  std::vector<readable_file> readable;  ///< The newest first.
  std::vector<unreadable_file> unreadable;
  std::vector<std::filesystem::path> others;  ///< Whatever is not named like a checkpoint.
};

/// A folder that does not exist is empty.
checkpoint_listing list_checkpoints(const std::filesystem::path& folder);

std::string checkpoint_name(std::uint64_t number);

/// For a manifest, and for a commit whose usual name belongs to a file that must stay.
std::string long_checkpoint_name(const checkpoint_rank& rank);

/// The folder of a manifest's shards has its name, with this extension.
inline constexpr const char* shard_folder_extension = ".shards";

/// The rank in a name of one of the two forms. The short one has only the number. A user's copy under another name is
/// left alone.
std::optional<checkpoint_rank> rank_in_checkpoint_name(const std::filesystem::path& name);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/checkpoint_listing.ipp>
#endif
