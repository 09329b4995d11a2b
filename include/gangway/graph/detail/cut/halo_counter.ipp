#pragma once

#include <gangway/graph/detail/cut/halo_counter.hpp>

namespace gangway::detail {

GANGWAY_INLINE halo_counter::halo_counter(partial_halos& so_far, const dataset& graph, std::uint32_t partitions,
                                          std::size_t items, std::uint64_t max_bytes, int members)
    : so_far_{so_far},
      graph_{graph},
      keys_{static_cast<std::uint64_t>(graph.nodes()), partitions},
      items_{items},
      max_bytes_{max_bytes} {
  if (so_far.sums.size() != partitions + 2 || so_far.undirected != graph.undirected) {
    // A bitmap is far cheaper than sorting keys, unless it needs many passes or is nearly empty.
    const std::uint64_t bytes = keys_.end() / 8;
    const bool dense = bytes / 4 <= max_bytes && bytes / 64 <= static_cast<std::uint64_t>(graph.edges() / members);
    so_far = {.dense = dense, .undirected = graph.undirected, .sums = std::vector<std::int64_t>(partitions + 2)};
  }
  const auto& window = so_far.window;
  if (!window || window->begin() != so_far.next_key || window->dense() != so_far.dense) open_window();
}

GANGWAY_INLINE void halo_counter::add(std::span<const std::int64_t> ends, std::span<const std::uint32_t> partitions) {
  key_window& window = *so_far_.window;
  for (std::size_t first = 0; first < ends.size(); first += key_buffer_.size()) {
    const std::size_t count = std::min(key_buffer_.size(), ends.size() - first);
    for (std::size_t side = 0; side < (graph_.undirected ? 2 : 1); ++side) {
      window.add(keys_.of_edges(ends.subspan(first, count), partitions.subspan(first, count), side, window.begin(),
                                window.end(), key_buffer_.data()));
    }
  }
}

GANGWAY_INLINE std::vector<std::size_t> halo_counter::missing_items(process_group& group) const {
  auto held = so_far_.items_in_window;
  group.allreduce(held, bit_or);
  std::vector<std::size_t> missing;
  for (std::size_t item = 0; item < items_; ++item) {
    if ((held[item / 64] >> item % 64 & 1) == 0) missing.push_back(item);
  }
  return missing;
}

GANGWAY_INLINE void halo_counter::close_window(process_group& group) {
  std::vector<std::int64_t> found(so_far_.sums.size());
  node_sizes sizes{graph_};
  std::int64_t& volume = found.end()[-2];
  std::int64_t& sample_volume = found.back();
  so_far_.next_key = so_far_.window->merge(group, [&, keys = keys_](std::uint64_t key) {
    if (keys.is_sample_key(key)) {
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

GANGWAY_INLINE void halo_counter::add_to_report(cut_report& report) const {
  report.halo_nodes_per_part.assign(so_far_.sums.begin(), so_far_.sums.end() - 2);
  report.communication_volume = so_far_.sums.end()[-2];
  report.random_communication_volume = so_far_.sums.back() * keys_.nodes_per_sample();
}

GANGWAY_INLINE void halo_counter::open_window() {
  so_far_.window.reset();
  so_far_.items_in_window.assign(items_ / 64 + 1, 0);
  if (!done()) so_far_.window = std::make_shared<key_window>(so_far_.next_key, keys_.end(), so_far_.dense, max_bytes_);
}

}  // namespace gangway::detail
