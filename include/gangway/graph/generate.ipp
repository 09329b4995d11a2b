#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/generate.hpp>

namespace gangway::detail {

/// A small academic graph. Papers and citations take what the other types leave, so the totals are exact at any size.
inline dataset plan_graph(const std::filesystem::path& folder, const generate_options& options) {
  enum : std::uint8_t { author, institution, paper };
  dataset graph{.metadata = folder / "metadata.json", .name = std::string{generated_name}};
  graph.node_types = {{"author", options.nodes * 2 / 5}, {"institution", options.nodes / 10}};
  graph.node_types.push_back({"paper", options.nodes - graph.nodes()});

  const auto add = [&](std::size_t source, std::string_view relation, std::size_t destination, std::int64_t count) {
    const auto& from = graph.node_types[source];
    const auto& to = graph.node_types[destination];
    if (from.count == 0 || to.count == 0) count = 0;
    dataset::edge_type edges{fmt::format("{}:{}:{}", from.name, relation, to.name), source, destination, count};
    edges.delimiter = " ";  // The only one that DGL's pipeline reads.
    edges.chunk_counts = chunk_sizes(count, options.chunks);
    for (int chunk = 0; chunk < options.chunks; ++chunk) {
      edges.chunks.push_back(folder / "edges" / fmt::format("{}-{}-{}-{}.csv", from.name, relation, to.name, chunk));
    }
    graph.edge_types.push_back(std::move(edges));
  };
  add(author, "affiliated_with", institution, options.edges / 10);
  add(author, "writes", paper, options.edges * 3 / 10);
  add(paper, "rev_writes", author, options.edges / 5);
  add(paper, "cites", paper, options.edges - graph.edges());
  return graph;
}

inline void check_size(const generate_options& options) {
  if (options.nodes < 1 || options.nodes > largest_graph || options.edges < 0 || options.edges > largest_graph) {
    fail(errc::invalid_argument, "a graph has 1 to 2^56 nodes and up to 2^56 edges, not {} and {}", options.nodes,
         options.edges);
  }
  if (options.chunks < 1 || options.chunks > most_generated_chunks) {
    fail(errc::invalid_argument, "there can be 1 to {} chunks, not {}", most_generated_chunks, options.chunks);
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE dataset generate_dataset(const std::filesystem::path& folder, const generate_options& options) {
  detail::check_size(options);
  dataset graph = detail::plan_graph(folder, options);
  if (detail::is_taken(graph.metadata) &&
      detail::read_file(graph.metadata).find(detail::generated_name) == std::string::npos) {
    detail::fail(errc::invalid_argument, "{} belongs to another graph; choose a new folder", graph.metadata.string());
  }
  const std::uint64_t total = options.edges;
  const detail::output_folder chunk_folder{folder / "edges"};
  chunk_folder.expect_room(4 * total);
  detail::withdraw(graph.metadata);

  detail::portable_random random{options.seed};
  std::uint64_t written = 0;
  for (const auto& edges : graph.edge_types) {
    for (std::size_t chunk = 0; chunk < edges.chunks.size(); ++chunk) {
      detail::atomic_file file{edges.chunks[chunk]};
      for (auto left = edges.chunk_counts[chunk]; left > 0; --left) {
        detail::write_number(file, random.below(graph.node_types[edges.source].count), edges.delimiter.front());
        detail::write_number(file, random.below(graph.node_types[edges.destination].count), '\n');
        if (++written % (1 << 16) == 0) detail::tell_progress(options.on_progress, {"Writing edges", written, total});
      }
      file.commit();
    }
  }
  detail::write_file(graph.metadata, detail::metadata_of(graph));
  return graph;
}

}  // namespace gangway
