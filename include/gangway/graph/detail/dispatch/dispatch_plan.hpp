#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/dispatch_state.hpp>
#include <gangway/graph/detail/dispatch/file_array.hpp>
#include <gangway/graph/detail/dispatch/id_ranges.hpp>
#include <gangway/graph/detail/dispatch/output_schema.hpp>
#include <gangway/graph/edge_reader.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// The folder of an attempt that becomes the output.
inline std::filesystem::path output_in(const std::filesystem::path& attempt) { return attempt / "output"; }

/// What all stages of a dispatch share: the items, the numbering so far, and the scratch files. It is the same on every
/// member, apart from `memory_bytes`.
///
/// Between stages a node is known by its *key*: its ID in the order in which the format lists a partition's halo.
struct dispatch_plan {
  struct edge_item {
    std::size_t type;  ///< Of the output.
    std::size_t item;  ///< Of `stored_edges`.
  };

  /// The graph and the assignment must outlive the plan.
  dispatch_plan(const dataset& given_graph, const assignment& given_parts, const dispatch_state& state,
                const std::filesystem::path& attempt, std::uint64_t budget_bytes);

  /// Takes over the counts of the stages that are done.
  void renumber(const dispatch_state& state, id_ranges::order key_order);

  std::filesystem::path folder_of(std::uint32_t partition) const;

  /// How many rows of `row_bytes` to group by partition at a time, in `1 / share` of the budget: few enough for the
  /// cache, unless the writes for each partition would then be small.
  std::size_t batch_rows(std::size_t row_bytes, std::uint64_t share) const;

  /// For each global ID, the node's partition, shifted left by `index_bits`, plus its index in its type there.
  file_array node_table() const;

  /// For each edge of a partition, in order: the key of its source, and the index of its destination.
  file_array sources(std::uint32_t partition) const { return scratch_array("sources", partition); }
  file_array destinations(std::uint32_t partition) const { return scratch_array("destinations", partition); }

  /// The keys of a partition's halo, ascending.
  file_array halo_keys(std::uint32_t partition) const { return scratch_array("halo", partition); }

  /// Where an item's rows begin in each partition, and then its first row in the dataset.
  file_array node_starts(std::size_t item) const { return {scratch_file("node-starts", item), 0, 8, false}; }
  file_array edge_starts(std::size_t item) const { return {scratch_file("edge-starts", item), 0, 8, false}; }

  const dataset& graph;
  const assignment& parts;
  std::uint32_t partitions;
  std::uint64_t memory_bytes;
  std::filesystem::path output;
  std::filesystem::path scratch;
  output_schema schema;
  edge_reader stored_edges;

  std::vector<std::int64_t> first_global_ids;  ///< Of each node type.
  std::vector<assignment::share> node_items;
  std::vector<edge_item> edge_items;

  id_ranges nodes, edges, halos, keys;
  int index_bits = 0;

 private:
  std::filesystem::path scratch_file(std::string_view name, std::size_t number) const;
  file_array scratch_array(std::string_view name, std::uint32_t partition) const;
};

/// Creates the file of a scratch array.
void create_scratch(const file_array& array, std::int64_t rows);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/dispatch_plan.ipp>
#endif
