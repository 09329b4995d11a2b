// The edges that one member has read, before they go to the owners of their nodes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/graph/detail/distributed/node_split.hpp>
#include <gangway/graph/detail/formats/integer_rows.hpp>
#include <gangway/graph/detail/io/even_split.hpp>
#include <gangway/graph/edge_direction.hpp>
#include <gangway/graph/edge_reader.hpp>
#include <gangway/graph/graph_partition.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// Edges of one type, by global IDs.
struct edge_block {
  static constexpr std::size_t capacity = 1 << 16;

  struct ends {
    node_id source, destination;
  };

  std::size_t type = 0;
  std::vector<ends> edges;
  std::vector<std::uint32_t> weights;  ///< Empty if all are 1.
};

struct edge_share {
  node_id nodes = 0;  ///< Of the whole graph.
  bool weighted = false;
  bool undirected = false;
  bool has_reverses = false;        ///< The graph is undirected, but each edge is here in both directions.
  std::optional<node_split> split;  ///< If the input is already partitioned.
  std::vector<edge_block> blocks;

  /// A block of that type with room for an edge.
  edge_block& open_block(std::size_t type) {
    if (blocks.empty() || blocks.back().type != type || blocks.back().edges.size() == edge_block::capacity) {
      if (!blocks.empty()) blocks.back().edges.shrink_to_fit();
      blocks.push_back({.type = type});
      blocks.back().edges.reserve(edge_block::capacity);
    }
    return blocks.back();
  }
};

inline node_id checked_node_count(std::int64_t nodes) {
  if (nodes < no_node) return static_cast<node_id>(nodes);
  fail(errc::unsupported, "the graph has {} nodes, but a distributed graph can have at most {}", nodes, no_node - 1);
}

inline void read_edge_weights(const dataset::edge_type& edges, std::size_t type, std::int64_t first_row,
                              edge_share& share) {
  const std::string name = edges.name + "/metis_weight";
  feature_reader reader{{.name = name, .chunks = edges.weights}, edges.count};
  require_one_column(reader, name);
  for (edge_block& block : share.blocks) {
    if (block.type != type) continue;
    const auto weights = read_integers(reader, first_row, block.edges.size(), name);
    require_weights(weights, name);
    block.weights.assign(weights.begin(), weights.end());
    first_row += std::ssize(weights);
  }
}

/// Collective.
inline edge_share read_edge_share(process_group& group, const dataset& graph) {
  edge_share share{.nodes = checked_node_count(graph.nodes()), .undirected = graph.undirected};
  std::vector<std::int64_t> first_ids{0};
  for (const auto& type : graph.node_types) first_ids.push_back(first_ids.back() + type.count);
  const auto first_rows = read_edges(group, graph, [&](const edge_batch& batch) {
    const std::int64_t first_source = first_ids[graph.edge_types[batch.type].source];
    const std::int64_t first_destination = first_ids[graph.edge_types[batch.type].destination];
    for (std::size_t at = 0; at < batch.sources.size();) {
      auto& edges = share.open_block(batch.type).edges;
      const std::size_t before = edges.size();
      edges.resize(std::min(edge_block::capacity, before + batch.sources.size() - at));
      for (auto& edge : std::span{edges}.subspan(before)) {
        edge = {static_cast<node_id>(first_source + batch.sources[at]),
                static_cast<node_id>(first_destination + batch.destinations[at])};
        ++at;
      }
    }
  });
  run_collectively(group, [&] {
    for (std::size_t type = 0; type < graph.edge_types.size(); ++type) {
      if (graph.edge_types[type].weights.empty()) continue;
      share.weighted = true;
      read_edge_weights(graph.edge_types[type], type, first_rows[type], share);
    }
  });
  return share;
}

inline const feature_view* weights_of(const graph_partition::edge_type& edges) {
  const auto found = std::ranges::find(edges.features, "metis_weight", &feature_view::name);
  return found == edges.features.end() ? nullptr : &*found;
}

/// `graph_partition` checks the sizes of its arrays, but not their values.
template <class T>
T checked_entry(std::span<const T> values, std::int64_t at) {
  if (at >= 0 && at < std::ssize(values)) return values[at];
  fail(errc::bad_input, "a dispatched partition is damaged: it refers to entry {} of {}", at, values.size());
}

inline void add_partition_edges(const graph_partition& part, std::size_t type, edge_share& share) {
  const auto& edges = part.edge_types()[type];
  const auto& from = part.node_types()[edges.source];
  std::vector<std::int64_t> weights;
  if (const feature_view* feature = weights_of(edges)) {
    weights = widen_integers(feature->type, feature->bytes, feature->name);
    require_weights(weights, feature->name);
  }
  for (std::size_t row = 0; row + 1 < edges.indptr.size(); ++row) {
    const auto destination = static_cast<node_id>(part.node_types()[edges.destination].first_id + row);
    for (std::int64_t entry = edges.indptr[row]; entry < edges.indptr[row + 1]; ++entry) {
      const std::int64_t local = checked_entry(edges.indices, entry), owned = std::ssize(from.ids);
      const auto source = local >= 0 && local < owned ? from.first_id + local : checked_entry(from.halo, local - owned);
      if (source < 0 || source >= share.nodes) {
        fail(errc::bad_input, "a dispatched partition is damaged: its halo has node {} of {}", source, share.nodes);
      }
      edge_block& block = share.open_block(type);
      block.edges.push_back({static_cast<node_id>(source), destination});
      if (weights.empty()) continue;
      const auto weight = checked_entry<std::int64_t>(weights, checked_entry(edges.edge_rows, entry));
      block.weights.push_back(static_cast<std::uint32_t>(weight));
    }
  }
}

/// Older configs do not say, which matters only for `both`.
inline bool was_dispatched_undirected(const std::filesystem::path& config_file, edge_direction direction) {
  const auto config = json_value::load(config_file);
  if (const auto undirected = config.find("undirected")) return undirected->boolean();
  if (direction != edge_direction::both) return false;
  fail(errc::bad_input,
       "{} does not say whether the graph is undirected, so edge_direction::both might count each edge twice. "
       "Dispatch it again, or use edge_direction::incoming if it is undirected",
       config_file.string());
}

/// Collective. Each member reads consecutive partitions, and keeps their nodes if there are enough partitions for all.
inline edge_share read_dispatched_share(process_group& group, const std::filesystem::path& folder,
                                        edge_direction direction) {
  edge_share share;
  run_collectively(group, [&] {
    const std::uint64_t members = group.size();
    const graph_partition first{folder, 0};
    const partition_map& nodes = first.book().nodes;
    share.nodes = checked_node_count(nodes.size());
    share.has_reverses = was_dispatched_undirected(folder / "metadata.json", direction);
    share.weighted = std::ranges::any_of(first.edge_types(), weights_of);
    if (nodes.partitions() >= members) {
      share.split.emplace();
      for (std::uint64_t rank = 0; rank < members; ++rank) {
        const auto partition = static_cast<std::uint32_t>(even_split{rank, members}.begin_in(nodes.partitions()));
        share.split->firsts.push_back(static_cast<node_id>(nodes.ids_in(partition).begin));
      }
      share.split->firsts.push_back(share.nodes);
    }
    const even_split own{static_cast<std::uint64_t>(group.rank()), members};
    for (auto number = own.begin_in(nodes.partitions()); number < own.end_in(nodes.partitions()); ++number) {
      const graph_partition part{folder, static_cast<std::uint32_t>(number)};
      for (std::size_t type = 0; type < part.edge_types().size(); ++type) add_partition_edges(part, type, share);
    }
  });
  return share;
}

}  // namespace gangway::detail
