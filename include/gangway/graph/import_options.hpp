#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <gangway/graph/progress.hpp>

namespace gangway {

/// The file, beside an imported dataset's metadata, whose row i is the original ID of node i. Only an import that
/// renumbers the nodes writes it.
inline constexpr std::string_view original_ids_file = "node_ids.txt";

struct import_options {
  enum class file_format : std::uint8_t { metis, edge_list, npy };

  /// By default a `.npy` file is recognized by its first bytes, METIS by a name that ends in `.graph`, `.mgraph` or
  /// `.metis`, and anything else is read as an edge list.
  std::optional<file_format> format;
  /// Each edge stands for both directions. A METIS graph is always undirected.
  bool undirected = false;
  /// Numbers the IDs that occur from 0, in ascending order, and lists the originals in `node_ids.txt`. An edge list is
  /// always renumbered, unless `nodes` is given.
  bool renumber = false;
  /// Keeps the IDs, and sets the number of nodes. For a `.npy` file the default is its largest ID plus one.
  std::optional<std::int64_t> nodes;

  progress_callback on_progress;
  /// Called with each assumption that is made about an ambiguous file.
  std::function<void(std::string_view)> on_warning;
};

}  // namespace gangway
