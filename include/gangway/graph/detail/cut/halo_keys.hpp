#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>

namespace gangway::detail {

/// Encodes each pair (node, partition whose halo contains that node) as an integer key. Counting halos then means
/// counting distinct keys.
///
/// A key is a row number followed by the partition's bits. Each node has a row. Further rows hold the same pairs under
/// a random partitioning, for a sample of one node from each block of consecutive IDs.
class halo_keys {
 public:
  static constexpr std::uint64_t max_sampled = 1 << 16;

  halo_keys(std::uint64_t nodes, std::uint32_t partitions)
      : nodes_{nodes}, partitions_{partitions}, partition_bits_{static_cast<int>(std::bit_width(partitions - 1))} {
    while (max_sampled << block_bits_ < nodes) ++block_bits_;
    if (nodes > std::uint64_t{1} << (62 - partition_bits_)) {
      fail(errc::unsupported,
           "cannot count the halos of {} nodes in {} partitions: their product is over the limit of 2^62", nodes,
           partitions);
    }
  }

  std::uint64_t end() const { return (nodes_ + (nodes_ >> block_bits_) + 1) << partition_bits_; }
  std::int64_t nodes_per_sample() const { return std::int64_t{1} << block_bits_; }

  bool is_sample_key(std::uint64_t key) const { return key >> partition_bits_ >= nodes_; }
  std::uint64_t node_of(std::uint64_t key) const { return key >> partition_bits_; }
  std::uint64_t sampled_node_of(std::uint64_t key) const { return sample_in(node_of(key) - nodes_); }
  std::uint64_t partition_of(std::uint64_t key) const { return key & ((std::uint64_t{1} << partition_bits_) - 1); }

  /// Writes the keys in [`first`, `last`) for one end of each edge: the source if `side` is 0, else the destination.
  /// `out` must have space for `ends.size()` keys.
  [[gnu::noinline]] std::span<const std::uint64_t> of_edges(std::span<const std::int64_t> ends,
                                                            std::span<const std::uint32_t> partitions, std::size_t side,
                                                            std::uint64_t first, std::uint64_t last,
                                                            std::uint64_t* out) const {
    const halo_keys self = *this;  // A local copy, or the compiler would reload the members after each store.
    std::size_t count = 0;
    // Branchless, because whether an edge is cut is unpredictable: every key is stored, but only some advance `count`.
    const auto add_key = [&](std::uint64_t row, std::uint64_t own, std::uint64_t other) {
      const std::uint64_t key = row << self.partition_bits_ | other;
      out[count] = key;
      count += static_cast<std::size_t>(own != other) & static_cast<std::size_t>(key - first < last - first);
    };
    for (std::size_t end = side; end < ends.size(); end += 2) {
      const std::uint64_t node = ends[end];
      add_key(node, partitions[end], partitions[end ^ 1]);
      if (const auto block = node >> self.block_bits_; self.sample_in(block) == node) [[unlikely]] {
        add_key(self.nodes_ + block, self.random_partition_of(node), self.random_partition_of(ends[end ^ 1]));
      }
    }
    return {out, count};
  }

 private:
  std::uint64_t random_partition_of(std::uint64_t node) const { return scale_to_range(partitions_, splitmix64(node)); }

  std::uint64_t sample_in(std::uint64_t block) const {
    return block << block_bits_ | ((block + 1) * golden_gamma >> 1 >> (63 - block_bits_));
  }

  std::uint64_t nodes_;
  std::uint64_t partitions_;
  int partition_bits_;
  int block_bits_ = 0;
};

}  // namespace gangway::detail
