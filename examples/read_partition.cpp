// Reads one partition of `gangway dispatch --format npy`, and counts the edges that come from its halo.
// Usage: example_read_partition FOLDER PARTITION

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>

#include <fmt/format.h>

#include <gangway/graph/graph_partition.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const gangway::graph_partition part{argv[1], static_cast<std::uint32_t>(std::stoul(argv[2]))};
  for (const auto& edges : part.edge_types()) {
    const auto owned = std::ssize(part.node_types()[edges.source].ids);
    const auto from_halo = std::ranges::count_if(edges.indices, [&](std::int64_t source) { return source >= owned; });
    fmt::print("{}: {} edges, {} from the halo\n", edges.name, edges.indices.size(), from_halo);
  }
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
