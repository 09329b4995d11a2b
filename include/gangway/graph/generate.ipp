#pragma once

#include <functional>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/detail/formats/metadata_writer.hpp>
#include <gangway/graph/detail/import/portable_random.hpp>
#include <gangway/graph/detail/import/structured_edges.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>
#include <gangway/graph/detail/io/write_number.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/metadata.hpp>

namespace gangway::detail {

inline constexpr std::string_view generated_name = "gangway_synthetic";

/// A uniform graph has the schema of citations. Papers and citations get the remainders, so the totals are exact.
inline dataset plan_generated_graph(const std::filesystem::path& folder, const generate_options& options) {
  enum : std::uint8_t { author, institution, paper };
  dataset graph{.metadata = folder / "metadata.json", .name = std::string{generated_name}};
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
  if (options.structure != graph_structure::uniform) {
    graph.node_types = {{"node", options.nodes}};
    add(0, "links", 0, options.edges);
    return graph;
  }
  graph.node_types = {{"author", options.nodes * 2 / 5}, {"institution", options.nodes / 10}};
  graph.node_types.push_back({"paper", options.nodes - graph.nodes()});
  add(author, "affiliated_with", institution, options.edges / 10);
  add(author, "writes", paper, options.edges * 3 / 10);
  add(paper, "rev_writes", author, options.edges / 5);
  add(paper, "cites", paper, options.edges - graph.edges());
  return graph;
}

inline void validate_generate_options(const generate_options& options) {
  if (options.nodes < 1 || options.nodes > max_graph_size || options.edges < 0 || options.edges > max_graph_size) {
    fail(errc::invalid_argument, "a graph must have 1 to 2^56 nodes and at most 2^56 edges, not {} and {}",
         options.nodes, options.edges);
  }
  if (options.chunks < 1 || options.chunks > max_generated_chunks) {
    fail(errc::invalid_argument, "the number of chunks must be from 1 to {}, not {}", max_generated_chunks,
         options.chunks);
  }
}

/// Gives the source and the destination of the next edge of a type.
using edge_generator = std::function<std::pair<std::uint64_t, std::uint64_t>(const dataset::edge_type&)>;

/// Goes through the nodes, and gives each an equal share of the edges.
template <class Structure>
edge_generator generator_of(Structure structure, const generate_options& options) {
  const std::uint64_t nodes = options.nodes, edges = options.edges;
  return [=, structure = std::move(structure), shuffled = id_permutation{nodes, options.seed}, node = std::uint64_t{0},
          number = std::uint64_t{0}](const auto& /*type*/) mutable {
    if (number == edges / nodes + (node < edges % nodes ? 1 : 0)) {
      ++node;
      number = 0;
    }
    return std::pair{shuffled(node), shuffled(structure.destination(node, number++))};
  };
}

inline edge_generator make_edge_generator(const dataset& graph, const generate_options& options) {
  const std::uint64_t nodes = options.nodes, edges = options.edges, seed = options.seed;
  if (options.structure == graph_structure::geometric)
    return generator_of(geometric_edges{nodes, edges, seed}, options);
  if (options.structure == graph_structure::communities) return generator_of(community_edges{nodes, seed}, options);
  return [&graph, random = portable_random{seed}](const dataset::edge_type& type) mutable {
    const std::uint64_t source = random.below(graph.node_types[type.source].count);
    return std::pair{source, random.below(graph.node_types[type.destination].count)};
  };
}

inline bool has_generated_types(const dataset& graph) {
  const auto& types = graph.edge_types;
  if (graph.node_types.size() == 1) return types.size() == 1 && types.front().name == "node:links:node";
  return types.size() == 4;
}

/// Only a graph that was generated, and has had nothing added, may be replaced.
inline void remove_generated_graph(const std::filesystem::path& metadata, output_folder& output) {
  const auto refuse = [&] {
    fail(errc::invalid_argument, "{} belongs to another graph; choose a new folder", metadata.string());
  };
  if (read_file(metadata).find(generated_name) == std::string::npos) refuse();
  const dataset old = read_dataset(metadata);
  const auto files = old.files();
  for (const auto& file : std::span{files}.subspan(1)) {
    if (!has_generated_types(old) || file != output.path() / "edges" / file.filename()) refuse();
    output.remove("edges" / file.filename());
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE dataset generate_dataset(const std::filesystem::path& folder, const generate_options& options) {
  detail::validate_generate_options(options);
  dataset graph = detail::plan_generated_graph(folder, options);
  detail::output_folder output{folder};
  if (detail::path_exists(graph.metadata)) detail::remove_generated_graph(graph.metadata, output);
  const std::uint64_t total = options.edges;
  output.require_free_space(4 * total);

  const auto next_edge = detail::make_edge_generator(graph, options);
  std::uint64_t written = 0;
  for (const auto& edges : graph.edge_types) {
    for (std::size_t chunk = 0; chunk < edges.chunks.size(); ++chunk) {
      detail::atomic_file& file = output.add("edges" / edges.chunks[chunk].filename());
      for (auto left = edges.chunk_counts[chunk]; left > 0; --left) {
        const auto [source, destination] = next_edge(edges);
        detail::write_number(file, source, edges.delimiter.front());
        detail::write_number(file, destination, '\n');
        if (++written % (1 << 16) == 0) detail::report_progress(options.on_progress, {"Writing edges", written, total});
      }
      // An open file has no name yet, so a killed run leaves nothing of it. But descriptors are limited.
      if (options.chunks > 10) output.close(file);
    }
  }
  output.add("metadata.json").write(detail::format_metadata(graph));
  output.commit("metadata.json");
  return graph;
}

}  // namespace gangway
