#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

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
               std::uint64_t most_bytes, int members)
      : so_far_{so_far},
        graph_{graph},
        keys_{static_cast<std::uint64_t>(graph.nodes()), partitions},
        items_{items},
        most_bytes_{most_bytes} {
    if (so_far.sums.size() != partitions + 2 || so_far.undirected != graph.undirected) {
      // Setting a bit is far cheaper than sorting a key, unless the bits take many passes or are nearly all unused.
      const std::uint64_t bytes = keys_.end() / 8;
      const bool dense = bytes / 4 <= most_bytes && bytes / 64 <= static_cast<std::uint64_t>(graph.edges() / members);
      so_far = {.dense = dense, .undirected = graph.undirected, .sums = std::vector<std::int64_t>(partitions + 2)};
    }
    const auto& kept = so_far.window;
    if (!kept || kept->begin() != so_far.next_key || kept->dense() != so_far.dense) open_window();
  }

  bool done() const { return so_far_.next_key == keys_.end(); }

  /// Takes the global IDs of some edges, source and destination in turn, and their partitions.
  void add(std::span<const std::int64_t> ends, std::span<const std::uint32_t> partitions) {
    key_window& window = *so_far_.window;
    for (std::size_t first = 0; first < ends.size(); first += room_.size()) {
      const std::size_t count = std::min(room_.size(), ends.size() - first);
      for (std::size_t side = 0; side < (graph_.undirected ? 2 : 1); ++side) {
        window.add(keys_.of_edges(ends.subspan(first, count), partitions.subspan(first, count), side, window.begin(),
                                  window.end(), room_.data()));
      }
    }
  }

  /// Says that `add` has had all the edges of an item.
  void note_item(std::size_t item) { so_far_.items_in_window[item / 64] |= std::uint64_t{1} << item % 64; }

  /// Collective. The items that no member has in its window.
  std::vector<std::size_t> missing_items(process_group& group) const {
    auto held = so_far_.items_in_window;
    group.allreduce(held, bit_or);
    std::vector<std::size_t> missing;
    for (std::size_t item = 0; item < items_; ++item) {
      if ((held[item / 64] >> item % 64 & 1) == 0) missing.push_back(item);
    }
    return missing;
  }

  /// Collective, once no item is missing. Adds the window to the sums, and moves on to the next.
  void close_window(process_group& group) {
    std::vector<std::int64_t> found(so_far_.sums.size());
    node_sizes sizes{graph_};
    std::int64_t& volume = found.end()[-2];
    std::int64_t& sample_volume = found.back();
    so_far_.next_key = so_far_.window->merge(group, [&, keys = keys_](std::uint64_t key) {
      if (keys.is_of_sample(key)) {
        sample_volume += sizes.of(keys.sampled_node_of(key));
      } else {
        ++found[keys.partition_of(key)];
        volume += sizes.of(keys.node_of(key));
      }
    });
    group.allreduce(found, sum);
    std::ranges::transform(so_far_.sums, found, so_far_.sums.begin(), std::plus{});
    run_collectively(group, [&] { open_window(); });
  }

  void fill_in(cut_report& report) const {
    report.halo_nodes_per_part.assign(so_far_.sums.begin(), so_far_.sums.end() - 2);
    report.communication_volume = so_far_.sums.end()[-2];
    report.random_communication_volume = so_far_.sums.back() * keys_.nodes_per_sample();
  }

 private:
  void open_window() {
    so_far_.window.reset();
    so_far_.items_in_window.assign(items_ / 64 + 1, 0);
    if (!done()) so_far_.window.emplace(so_far_.next_key, keys_.end(), so_far_.dense, most_bytes_);
  }

  halos_so_far& so_far_;
  const dataset& graph_;
  halo_keys keys_;
  std::size_t items_;
  std::uint64_t most_bytes_;
  std::vector<std::uint64_t> room_ = std::vector<std::uint64_t>(2048);
};

}  // namespace gangway::detail
