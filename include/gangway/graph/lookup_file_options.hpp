#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include <gangway/graph/progress.hpp>

namespace gangway {

/// What to write for each ID.
enum class lookup_field : std::uint8_t {
  partition,
  type,      ///< The type's number, a space, and the ID within that type.
  shuffled,  ///< The ID after DGL's renumbering. Needs an `assignment`.
  local,     ///< The position within the partition. Needs a partition book.
};

struct lookup_file_options {
  std::filesystem::path ids;  ///< A text file with one ID on each line.
  lookup_field field = lookup_field::partition;
  std::filesystem::path output = "-";  ///< A file, which is written atomically, or `-` for the standard output.
  std::uint64_t item_bytes = 1 << 20;  ///< The size of one work item. It must be the same on all members.
  progress_callback on_progress;

  /// Called on rank 0 when a title line is skipped, since that line could be a mistyped ID.
  std::function<void(std::string_view)> on_warning;
};

}  // namespace gangway
