#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <gangway/core/detail/os/shared_memory.hpp>

namespace gangway::detail {

/// The memory layout of a slice: one member's part of the node-to-partition table. A node's index in the slice is its
/// *offset*, and its partition is its *owner*.
///
/// The slice is divided into blocks, and each node type starts a new one. A node's shuffled ID is its block's *base*
/// for its partition, plus its *ordinal* among the block's nodes of that partition. The bases are counted while
/// loading. The ordinals take more memory than the owners, so they are computed for each block on first use.
///
///     read-only: owners | bases | nodes in each block      written on demand: which blocks have ordinals | ordinals
struct table_layout {
  explicit table_layout(std::uint32_t partition_count, std::size_t end_offset = 0)
      : partitions{partition_count},
        // Large enough that the bases take at most an eighth of a byte for each node.
        block_bits{std::max(16, static_cast<int>(std::bit_width(partition_count - 1)) + 6)},
        owner_width{width_for(partition_count - 1)},
        ordinal_width{width_for(block_size() - 1)},
        end{end_offset} {}

  std::size_t block_size() const { return std::size_t{1} << block_bits; }
  std::size_t blocks() const { return (end + block_size() - 1) >> block_bits; }

  std::size_t bases_at() const { return next_page(end * owner_width); }
  std::size_t block_nodes_at() const { return bases_at() + blocks() * partitions * sizeof(std::int64_t); }
  /// Rounded up to a page boundary, because making the earlier part read-only would otherwise split a huge page.
  std::size_t has_ordinals_at() const {
    return shared_memory::rounded_up(block_nodes_at() + blocks() * sizeof(std::uint32_t));
  }
  std::size_t ordinals_at() const { return next_page(has_ordinals_at() + blocks()); }
  std::size_t bytes() const { return ordinals_at() + end * ordinal_width; }

  std::uint32_t partitions;
  int block_bits;
  std::size_t owner_width;
  std::size_t ordinal_width;
  std::size_t end;  ///< One past the last offset.

 private:
  static std::size_t width_for(std::size_t largest) { return largest <= UINT8_MAX ? 1 : largest <= UINT16_MAX ? 2 : 4; }
  static std::size_t next_page(std::size_t bytes) {
    return (bytes + shared_memory::page - 1) / shared_memory::page * shared_memory::page;
  }
};

/// Calls `visitor` with a zero of the unsigned type that is `width` bytes wide.
template <class Visitor>
[[gnu::always_inline]] inline auto with_width(std::size_t width, Visitor visitor) {
  if (width == 1) return visitor(std::uint8_t{});
  if (width == 2) return visitor(std::uint16_t{});
  return visitor(std::uint32_t{});
}

}  // namespace gangway::detail
