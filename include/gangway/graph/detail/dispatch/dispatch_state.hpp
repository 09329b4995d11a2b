// The committed state of a dispatch. Checkpoints store these fields in this order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gangway/elastic/state_codec.hpp>
#include <gangway/elastic/work_items.hpp>
#include <gangway/graph/detail/job/job_cursor.hpp>
#include <gangway/graph/dispatch_options.hpp>

namespace gangway::detail {

/// Only counts are committed. The data is in the attempt's folder, which outlives every worker.
struct dispatch_state {
  job_cursor cursor;  ///< Its items are the stages.
  work_items items;   ///< Of the current stage.

  /// The name of the attempt's folder, and the settings that it began with. They fix the numbering of the items.
  std::string attempt;
  dispatch_format format = dispatch_format::dgl;
  std::uint64_t item_bytes = 0;
  std::int64_t slice_edges = 0;

  /// Each has a row of partitions for each type.
  std::vector<std::int64_t> node_counts, edge_counts, halo_counts;
  /// The rows that have been counted: of each node type, of each edge type of the output, and of each chunk.
  std::vector<std::int64_t> node_rows, edge_rows, chunk_rows;

  void save(state_writer& out) const { visit(*this, out); }
  void load(state_reader& in) { visit(*this, in); }

 private:
  template <class Self, class Stream>
  static void visit(Self& self, Stream& stream) {
    stream(self.cursor, self.items, self.attempt, self.format, self.item_bytes, self.slice_edges);
    stream(self.node_counts, self.edge_counts, self.halo_counts, self.node_rows, self.edge_rows, self.chunk_rows);
  }
};

}  // namespace gangway::detail
