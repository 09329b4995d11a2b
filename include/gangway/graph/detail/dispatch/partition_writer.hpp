#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/graph/detail/dispatch/dispatch_plan.hpp>

namespace gangway::detail {

enum class row_kind : std::uint8_t { nodes, edges };

inline const std::vector<output_type>& types_of(const dispatch_plan& plan, row_kind kind) {
  return kind == row_kind::nodes ? plan.schema.node_types : plan.schema.edge_types;
}

inline const id_ranges& ranges_of(const dispatch_plan& plan, row_kind kind) {
  return kind == row_kind::nodes ? plan.nodes : plan.edges;
}

/// The files of a partition that have a row for each of its own nodes, or for each of its edges.
struct row_files {
  struct type_arrays {
    file_array original_ids;
    std::vector<file_array> features;
  };

  std::vector<file_layout> files;
  std::vector<type_arrays> types;
};

/// An output format. Each call may be repeated, by any member.
class partition_writer {
 public:
  virtual ~partition_writer() = default;

  virtual id_ranges::order key_order() const = 0;

  virtual row_files layout_of(row_kind kind, std::uint32_t partition) const = 0;

  /// Creates the files of a partition's graph, and writes what they have for each node. The keys of its halo are ready,
  /// and `halo_counts` has their number for each type.
  virtual void write_nodes(std::uint32_t partition, std::span<const std::int64_t> halo_counts) = 0;

  /// Writes entries `begin` to `end` of what a partition's graph has for each edge.
  virtual void write_edges(std::uint32_t partition, std::int64_t begin, std::int64_t end) = 0;

  /// Adds the format's own keys to the partition config.
  virtual void describe(json_object& config) const = 0;
};

}  // namespace gangway::detail
