#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/cut/halo_keys.hpp>
#include <gangway/graph/detail/cut/key_window.hpp>
#include <gangway/graph/detail/formats/node_sizes.hpp>

namespace gangway::detail {

/// How far the count of halos has come. A commit holds only the sums, so its size does not depend on the nodes.
struct halos_so_far {
  std::uint64_t next_key = 0;  ///< All before it are in the `sums`.
  bool dense = false;
  bool undirected = false;
  std::vector<std::int64_t> sums;  ///< Each partition's halo nodes, the volume, and the sample's volume.

  /// Not saved. A member keeps these through a regrouping, so only what a lost member had read is read again.
  std::optional<key_window> window;
  std::vector<std::uint64_t> items_in_window;  ///< A bit for each item whose keys this member has.

  void save(state_writer& out) const { out(next_key, dense, undirected, sums); }
  void load(state_reader& in) { in(next_key, dense, undirected, sums); }
};

/// Counts the distinct `halo_keys` of a graph exactly, a window at a time. Each window takes one pass over the edges,
/// shared among the members in any way, with any overlap. Most graphs need one.
class halo_counter {
 public:
  /// `so_far` and `graph` must outlive it.
  halo_counter(halos_so_far& so_far, const dataset& graph, std::uint32_t partitions, std::size_t items,
               std::uint64_t most_bytes, int members);

  bool done() const { return so_far_.next_key == keys_.end(); }

  /// Takes the global IDs of some edges, source and destination in turn, and their partitions.
  void add(std::span<const std::int64_t> ends, std::span<const std::uint32_t> partitions);

  /// Says that `add` has had all the edges of an item.
  void note_item(std::size_t item) { so_far_.items_in_window[item / 64] |= std::uint64_t{1} << item % 64; }

  /// Collective. The items that no member has in its window.
  std::vector<std::size_t> missing_items(process_group& group) const;

  /// Collective, once no item is missing. Adds the window to the sums, and moves on to the next.
  void close_window(process_group& group);

  void fill_in(cut_report& report) const;

 private:
  void open_window();

  halos_so_far& so_far_;
  const dataset& graph_;
  halo_keys keys_;
  std::size_t items_;
  std::uint64_t most_bytes_;
  std::vector<std::uint64_t> room_ = std::vector<std::uint64_t>(2048);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/halo_counter.ipp>
#endif
