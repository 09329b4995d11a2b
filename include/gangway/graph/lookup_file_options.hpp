#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <gangway/graph/progress.hpp>

namespace gangway {

/// What to write for each ID.
enum class lookup_field : std::uint8_t {
  partition,
  type,      ///< The type's number, a space, and the ID within that type.
  shuffled,  ///< The ID after renumbering by partition: as in a partition book, or else as `dispatch` would do it.
  local,     ///< The position within the partition. Needs a partition book.
  global,    ///< The node's ID among those of all types, in the dataset.
  original,  ///< The ID that the user's files had, after the type's number if there are several types.
};

/// Which IDs a list holds.
enum class id_numbering : std::uint8_t { global, original };

struct lookup_file_options {
  std::filesystem::path ids;  ///< A text file with one ID on each line, or a `.npy` file.
  lookup_field field = lookup_field::partition;
  std::filesystem::path output = "-";  ///< A file, which is written atomically, or `-` for the standard output.
  std::uint64_t item_bytes = 1 << 20;  ///< The size of one work item. It must be the same on all members.
  progress_callback on_progress;

  /// A dataset whose nodes were renumbered needs this. Otherwise the default is global IDs, or for a partition book
  /// shuffled ones.
  std::optional<id_numbering> numbering;
  std::string type;  ///< The type that original IDs belong to, if there are several.
  /// Whether the first line of `ids` is a header. By default a name such as `id` is one, and other words are refused.
  std::optional<bool> header;
  std::optional<std::uint32_t> parts_from;  ///< For `lookup_job`. See `read_assignment`.
};

}  // namespace gangway
