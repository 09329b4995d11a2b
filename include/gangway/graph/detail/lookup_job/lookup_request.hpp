#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <gangway/graph/progress.hpp>

namespace gangway::detail {

/// A regular text file with one ID on each line.
struct id_file {
  std::filesystem::path path;
  std::string name = path.string();  ///< What messages call it.
};

/// What to write for each ID.
enum class lookup_answer : std::uint8_t {
  partition,
  type,      ///< The type's number, a space, and the ID within that type.
  shuffled,  ///< The ID after DGL's renumbering. Needs a dataset.
  local,     ///< The position within the partition. Needs a partition book.
};

/// Asks for one line of output for each ID of a file, in the same order.
struct lookup_request {
  id_file ids;
  lookup_answer answer = lookup_answer::partition;
  std::filesystem::path output = "-";  ///< A file, which appears whole or not at all, or `-` for the standard output.
  std::uint64_t item_bytes = 1 << 20;  ///< How much of the ID file a member takes at a time. The same on all.
  progress_callback on_progress;

  /// Told of a title line that is skipped. Nothing says how many IDs to expect, so it might be a mistyped one.
  std::function<void(std::string_view)> on_warning = [](std::string_view) {};
};

}  // namespace gangway::detail
