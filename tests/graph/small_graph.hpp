#pragma once

#include <string>
#include <string_view>

#include "support/scratch.hpp"

namespace support {

/// A dataset small enough to check by eye, with its partitioning in `parts`. One type has no nodes, one chunk is
/// empty, and partition 2 has no item.
///
///     user 0 1 2 3 4   item 0 1 2
///     part 0 1 2 0 1        1 0 1
struct small_graph : scratch {
  static constexpr std::string_view metadata = R"({
    "graph_name": "shop", "node_type": ["user", "ghost", "item"], "num_nodes_per_type": [5, 0, 3],
    "edge_type": ["user:buys:item", "user:follows:user"], "num_edges_per_chunk": [[3, 0, 1], [2]],
    "edges": {
      "user:follows:user": {"format": {"name": "csv"}, "data": ["follows.csv"]},
      "user:buys:item": {"format": {"name": "csv", "delimiter": " "}, "data": ["buys0", "buys1", "buys2"]}}})";

  small_graph() {
    write("metadata.json", metadata);
    write("buys0", "0 0\n0 1\n4 2\n");
    write("buys1", "");
    write("buys2", "2 2\n");
    write("follows.csv", "0,3\n1,2\n");
    write("parts/partition_meta.json", R"({"algo_name": "metis", "num_parts": 3})");
    write("parts/user.txt", "0\n1\n2\n0\n1\n");
    write("parts/ghost.txt", "");
    write("parts/item.txt", "1\n0\n1\n");
  }

  /// Writes the metadata again, with one thing changed.
  void change_metadata(std::string_view from, std::string_view to) const {
    std::string text{metadata};
    write("metadata.json", text.replace(text.find(from), from.size(), to));
  }
};

}  // namespace support
