#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/cut/halo_keys.hpp>
#include <gangway/graph/detail/cut/key_window.hpp>
#include <gangway/graph/detail/cut/partial_cut.hpp>
#include <gangway/graph/detail/formats/node_sizes.hpp>

namespace gangway::detail {

/// Counts the distinct `halo_keys` of a graph exactly, one `key_window` at a time. Each window takes one pass over the
/// edges, which the members may divide in any way, even with overlap. Most graphs fit in one window.
class halo_counter {
 public:
  /// `so_far` and `graph` must outlive it.
  halo_counter(partial_halos& so_far, const dataset& graph, std::uint32_t partitions, std::size_t items,
               std::uint64_t max_bytes, int members);

  bool done() const { return so_far_.next_key == keys_.end(); }

  /// Adds a batch of edges: their global IDs, alternating source and destination, and the partitions of those IDs.
  void add(std::span<const std::int64_t> ends, std::span<const std::uint32_t> partitions);

  /// Records that `add` has been given all the edges of an item.
  void mark_item_added(std::size_t item) { so_far_.items_in_window[item / 64] |= std::uint64_t{1} << item % 64; }

  /// Collective. The items that no member has in its window.
  std::vector<std::size_t> missing_items(process_group& group) const;

  /// Collective, once no item is missing. Adds the window to the sums, and moves on to the next.
  void close_window(process_group& group);

  void add_to_report(cut_report& report) const;

 private:
  void open_window();

  partial_halos& so_far_;
  const dataset& graph_;
  halo_keys keys_;
  std::size_t items_;
  std::uint64_t max_bytes_;
  std::vector<std::uint64_t> key_buffer_ = std::vector<std::uint64_t>(2048);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/halo_counter.ipp>
#endif
