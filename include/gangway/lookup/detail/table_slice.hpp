#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <gangway/lookup/detail/packed_table.hpp>

namespace gangway::detail {

/// For a loop that is now reading `table[offsets[i]]`. Most such reads miss the cache, and this overlaps more of them
/// than the processor does by itself.
template <class Entry, class Offset>
[[gnu::always_inline]] inline void prefetch_ahead(const Entry* table, std::span<const Offset> offsets, std::size_t i) {
  constexpr std::size_t distance = 48;
  if (i + distance < offsets.size()) __builtin_prefetch(table + offsets[i + distance]);
}

/// One member's part of the table from node to partition. A node is known here by its *offset* in the slice.
///
/// The slice is cut into blocks, and each type starts a new one. A node's shuffled ID is the first that its block gives
/// to its partition, plus its *place* among that block's nodes of that partition. The firsts come from counting while
/// loading. The places take more memory than the partitions do, so a block gets them only when they are first needed.
class table_slice {
 public:
  table_slice(std::uint32_t partitions, std::size_t types, std::size_t expected_nodes)
      : partitions_{partitions},
        // Large enough that the firsts come to at most an eighth of a byte for each node.
        block_bits_{std::max(16, static_cast<int>(std::bit_width(partitions - 1)) + 6)},
        owners_{partitions - 1},
        places_{static_cast<std::uint32_t>(block_size() - 1)},
        counts_(types * partitions) {
    owners_.reserve(expected_nodes);
  }

  /// Gives the offset of the first node that is appended from now on.
  std::size_t start_type(std::size_t type) {
    type_ = type;
    return end_ = blocks_.size() << block_bits_;
  }

  /// Stops before the first partition that is past the count. Returns how many it took.
  template <class Partition>
  std::size_t append(std::span<const Partition> partitions) {
    std::size_t taken = 0;
    while (taken < partitions.size()) {
      const auto part = partitions.subspan(taken, make_room(partitions.size() - taken));
      std::size_t stored = 0;
      owners_.visit([&](auto* owners) { stored = store(part, owners + end_, counts_of(type_), partitions_); });
      advance(stored);
      taken += stored;
      if (stored < part.size()) break;
    }
    return taken;
  }

  /// `partition` exists.
  void append_run(std::uint32_t partition, std::size_t count) {
    owners_.reserve(end_ + count);
    while (count > 0) {
      const std::size_t part = make_room(count);
      // The table starts as zeros, and a page that is left alone takes no memory.
      if (partition != 0)
        owners_.visit([&]<class T>(T* all) { std::fill_n(all + end_, part, static_cast<T>(partition)); });
      counts_of(type_)[partition] += static_cast<std::int64_t>(part);
      advance(part);
      count -= part;
    }
  }

  /// The nodes that this slice holds, by type and then partition.
  const std::vector<std::int64_t>& counts() const { return counts_; }

  /// Ends the loading. `firsts` is laid out like `counts()`, and gives the shuffled ID of the first of those nodes.
  void number_from(std::span<const std::int64_t> firsts) {
    for (auto& each : blocks_) {
      for (std::size_t p = 0; p < partitions_; ++p) each.firsts[p] += firsts[each.type * partitions_ + p];
    }
  }

  /// Calls `visitor` with a pointer to the partition at each offset.
  template <class Visitor>
  void visit_partitions(Visitor visitor) {
    owners_.visit(visitor);
  }

  template <class Offset>
  void shuffled_ids(std::span<const Offset> offsets, std::span<std::int64_t> ids) {
    places_.reserve(end_);
    owners_.visit([&](const auto* owners) {
      places_.visit([&](auto* places) {
        for (std::size_t i = 0; i < offsets.size(); ++i) {
          prefetch_ahead(owners, offsets, i);
          prefetch_ahead(places, offsets, i);
          const std::size_t offset = offsets[i];
          block& home = blocks_[offset >> block_bits_];
          if (!home.has_places) [[unlikely]] {
            const std::size_t start = offset >> block_bits_ << block_bits_;
            find_places(home, owners + start, places + start);
          }
          ids[i] = home.firsts[owners[offset]] + places[offset];
        }
      });
    });
  }

  std::size_t memory_bytes() const {
    std::size_t bytes = counts_.size() * sizeof counts_[0];
    for (const block& each : blocks_) {
      bytes += sizeof each + partitions_ * sizeof each.firsts[0];
      bytes += each.nodes * (owners_.width() + (each.has_places ? places_.width() : 0));
    }
    return bytes;
  }

 private:
  struct block {
    std::vector<std::int64_t> firsts;  ///< For each partition. While loading, counted from the type's first here.
    std::size_t type = 0;
    std::size_t nodes = 0;
    bool has_places = false;
  };

  std::size_t block_size() const { return std::size_t{1} << block_bits_; }
  std::int64_t* counts_of(std::size_t type) { return counts_.data() + type * partitions_; }

  /// How many of the `wanted` nodes fit in the current block, which it starts if need be.
  std::size_t make_room(std::size_t wanted) {
    if (end_ == blocks_.size() << block_bits_) {
      blocks_.push_back({{counts_of(type_), counts_of(type_ + 1)}, type_});
    }
    const std::size_t room = std::min(wanted, block_size() - blocks_.back().nodes);
    owners_.reserve(end_ + room);
    return room;
  }

  void advance(std::size_t nodes) {
    blocks_.back().nodes += nodes;
    end_ += nodes;
  }

  /// Takes no `this`, whose members the compiler would read again after each byte written.
  template <class From, class To>
  static std::size_t store(std::span<const From> from, To* to, std::int64_t* counts, std::uint32_t partitions) {
    for (std::size_t i = 0; i < from.size(); ++i) {
      const From partition = from[i];
      if (partition >= partitions) return i;
      to[i] = static_cast<To>(partition);
      ++counts[partition];
    }
    return from.size();
  }

  template <class Owner, class Place>
  void find_places(block& target, const Owner* owners, Place* places) const {
    std::vector<std::uint32_t> seen(partitions_);
    for (std::size_t i = 0; i < target.nodes; ++i) places[i] = static_cast<Place>(seen[owners[i]]++);
    target.has_places = true;
  }

  std::uint32_t partitions_;
  int block_bits_;
  packed_table owners_;  ///< The partition at each offset.
  packed_table places_;
  std::vector<block> blocks_;
  std::vector<std::int64_t> counts_;
  std::size_t type_ = 0;  ///< The one being loaded.
  std::size_t end_ = 0;   ///< The offset of the next node.
};

}  // namespace gangway::detail
