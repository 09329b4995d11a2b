#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>

namespace gangway::detail {

/// Gives a number, its key, to each fact "this node is in the halo of that partition". Halos are then a matter of
/// counting distinct keys.
///
/// Keys go by row, and then by partition. Each node has a row. Further rows say the same of a random partitioning, for
/// a sample: one node from each block of consecutive IDs.
class halo_keys {
 public:
  static constexpr std::uint64_t most_sampled = 1 << 16;

  halo_keys(std::uint64_t nodes, std::uint32_t partitions)
      : nodes_{nodes}, partitions_{partitions}, partition_bits_{static_cast<int>(std::bit_width(partitions - 1))} {
    while (most_sampled << block_bits_ < nodes) ++block_bits_;
    if (nodes > std::uint64_t{1} << (62 - partition_bits_)) {
      fail(errc::unsupported, "the halos of {} nodes in {} partitions cannot be counted", nodes, partitions);
    }
  }

  std::uint64_t end() const { return (nodes_ + (nodes_ >> block_bits_) + 1) << partition_bits_; }
  std::int64_t nodes_per_sample() const { return std::int64_t{1} << block_bits_; }

  bool is_of_sample(std::uint64_t key) const { return key >> partition_bits_ >= nodes_; }
  std::uint64_t node_of(std::uint64_t key) const { return key >> partition_bits_; }
  std::uint64_t sampled_node_of(std::uint64_t key) const { return sample_in(node_of(key) - nodes_); }
  std::uint64_t partition_of(std::uint64_t key) const { return key & ((std::uint64_t{1} << partition_bits_) - 1); }

  /// Writes the keys within [`first`, `last`) that some edges make for their ends on `side`, which is 0 for the
  /// sources. `room` is for as many as there are `ends`.
  [[gnu::noinline]] std::span<const std::uint64_t> of_edges(std::span<const std::int64_t> ends,
                                                            std::span<const std::uint32_t> partitions, std::size_t side,
                                                            std::uint64_t first, std::uint64_t last,
                                                            std::uint64_t* room) const {
    const halo_keys self = *this;  // Or the compiler would read the members again after each key.
    std::size_t count = 0;
    // Whether an edge is cut cannot be predicted, so every key is written and only some are kept.
    const auto offer = [&](std::uint64_t row, std::uint64_t own, std::uint64_t other) {
      const std::uint64_t key = row << self.partition_bits_ | other;
      room[count] = key;
      count += static_cast<std::size_t>(own != other) & static_cast<std::size_t>(key - first < last - first);
    };
    for (std::size_t end = side; end < ends.size(); end += 2) {
      const std::uint64_t node = ends[end];
      offer(node, partitions[end], partitions[end ^ 1]);
      if (const auto block = node >> self.block_bits_; self.sample_in(block) == node) [[unlikely]] {
        offer(self.nodes_ + block, self.random_partition_of(node), self.random_partition_of(ends[end ^ 1]));
      }
    }
    return {room, count};
  }

 private:
  std::uint64_t random_partition_of(std::uint64_t node) const { return scaled_below(partitions_, scrambled(node)); }

  std::uint64_t sample_in(std::uint64_t block) const {
    return block << block_bits_ | ((block + 1) * golden_step >> 1 >> (63 - block_bits_));
  }

  std::uint64_t nodes_;
  std::uint64_t partitions_;
  int partition_bits_;
  int block_bits_ = 0;
};

}  // namespace gangway::detail
