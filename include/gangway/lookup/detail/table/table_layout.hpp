#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <gangway/lookup/detail/table/shared_pages.hpp>

namespace gangway::detail {

/// Where things lie in a slice: one member's part of the table from node to partition. A node is known there by its
/// *offset*, and its partition is its *owner*.
///
/// The slice is cut into blocks, and each type starts a new one. A node's shuffled ID is the *first* that its block
/// gives to its partition, plus its *place* among that block's nodes of that partition. The firsts come from counting
/// while loading. The places take more memory than the owners do, so a block gets them only when they are first needed.
///
///     read-only: owners | firsts | nodes in each block        written on demand: which blocks have places | places
struct table_layout {
  explicit table_layout(std::uint32_t partition_count, std::size_t end_offset = 0)
      : partitions{partition_count},
        // Large enough that the firsts come to at most an eighth of a byte for each node.
        block_bits{std::max(16, static_cast<int>(std::bit_width(partition_count - 1)) + 6)},
        owner_width{width_for(partition_count - 1)},
        place_width{width_for(block_size() - 1)},
        end{end_offset} {}

  std::size_t block_size() const { return std::size_t{1} << block_bits; }
  std::size_t blocks() const { return (end + block_size() - 1) >> block_bits; }

  std::size_t firsts_at() const { return next_page(end * owner_width); }
  std::size_t block_nodes_at() const { return firsts_at() + blocks() * partitions * sizeof(std::int64_t); }
  /// Not inside a huge page, which protecting the part before would split.
  std::size_t has_places_at() const {
    return shared_pages::rounded_up(block_nodes_at() + blocks() * sizeof(std::uint32_t));
  }
  std::size_t places_at() const { return next_page(has_places_at() + blocks()); }
  std::size_t bytes() const { return places_at() + end * place_width; }

  std::uint32_t partitions;
  int block_bits;
  std::size_t owner_width;
  std::size_t place_width;
  std::size_t end;  ///< One past the last offset.

 private:
  static std::size_t width_for(std::size_t largest) { return largest <= UINT8_MAX ? 1 : largest <= UINT16_MAX ? 2 : 4; }
  static std::size_t next_page(std::size_t bytes) {
    return (bytes + shared_pages::page - 1) / shared_pages::page * shared_pages::page;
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
