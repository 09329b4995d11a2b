#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <gangway/lookup/detail/table/count_partitions.hpp>
#include <gangway/lookup/detail/table/table_slice.hpp>

namespace gangway::detail {

/// Fills a slice, type by type.
class slice_writer {
 public:
  slice_writer(std::uint32_t partitions, std::size_t types, std::size_t expected_nodes)
      : layout_{partitions}, counts_(types * partitions) {
    reserve(expected_nodes);
  }

  /// Gives the offset of the first node that is appended from now on.
  std::size_t start_type(std::size_t type) {
    type_ = type;
    return layout_.end = blocks_.size() << layout_.block_bits;
  }

  /// False if a partition is past the count, after which the slice is of no use.
  template <class Partition>
  [[nodiscard]] bool append(std::span<const Partition> partitions) {
    while (!partitions.empty()) {
      const auto part = partitions.first(make_room(partitions.size()));
      if (!count_partitions(part, counts_of(type_))) return false;
      write(part.size(), [&](auto* owners) { std::copy(part.begin(), part.end(), owners); });
      advance(part.size());
      partitions = partitions.subspan(part.size());
    }
    return true;
  }

  /// `partition` exists.
  void append_run(std::uint32_t partition, std::size_t count) {
    reserve(layout_.end + count);
    while (count > 0) {
      const std::size_t part = make_room(count);
      // The table starts as zeros, and a page that is left alone takes no memory.
      if (partition != 0)
        write(part, [&]<class T>(T* owners) { std::fill_n(owners, part, static_cast<T>(partition)); });
      counts_of(type_)[partition] += static_cast<std::int64_t>(part);
      advance(part);
      count -= part;
    }
  }

  /// The nodes that this slice holds, by type and then partition.
  const std::vector<std::int64_t>& counts() const { return counts_; }

  /// `firsts` is laid out like `counts()`, and gives the shuffled ID of the first of those nodes.
  table_slice finish(std::span<const std::int64_t> firsts) && {
    pages_.grow_to(layout_.bytes());
    auto* block_firsts = reinterpret_cast<std::int64_t*>(pages_.data() + layout_.firsts_at());
    auto* block_nodes = reinterpret_cast<std::uint32_t*>(pages_.data() + layout_.block_nodes_at());
    for (const block& each : std::exchange(blocks_, {})) {
      for (std::size_t p = 0; p < layout_.partitions; ++p) {
        *block_firsts++ = firsts[each.type * layout_.partitions + p] + each.earlier[p];
      }
      *block_nodes++ = static_cast<std::uint32_t>(each.nodes);
    }
    return {std::move(pages_), layout_};
  }

 private:
  struct block {
    std::vector<std::int64_t> earlier;  ///< For each partition, this type's nodes in the blocks before.
    std::size_t type = 0;
    std::size_t nodes = 0;
  };

  std::span<std::int64_t> counts_of(std::size_t type) {
    return std::span{counts_}.subspan(type * layout_.partitions, layout_.partitions);
  }

  void reserve(std::size_t nodes) {
    if (nodes <= pages_.size() / layout_.owner_width) return;
    if (nodes > SIZE_MAX / 32) fail(errc::system, "cannot reserve a table of {} entries", nodes);
    pages_.grow_to(shared_pages::rounded_up(std::max(nodes * layout_.owner_width, 2 * pages_.size())));
  }

  /// How many of the `wanted` nodes fit in the current block, which it starts if need be.
  std::size_t make_room(std::size_t wanted) {
    if (layout_.end == blocks_.size() << layout_.block_bits) {
      const auto earlier = counts_of(type_);
      blocks_.push_back({{earlier.begin(), earlier.end()}, type_});
    }
    const std::size_t room = std::min(wanted, layout_.block_size() - blocks_.back().nodes);
    reserve(layout_.end + room);
    return room;
  }

  /// Calls `fill` with a pointer to the owners of the next `nodes`.
  template <class Fill>
  void write(std::size_t nodes, Fill fill) {
    const std::size_t begin = layout_.end * layout_.owner_width;
    pages_.prefer_huge_pages(begin, nodes * layout_.owner_width);
    with_width(layout_.owner_width, [&]<class T>(T) { fill(reinterpret_cast<T*>(pages_.data() + begin)); });
  }

  void advance(std::size_t nodes) {
    blocks_.back().nodes += nodes;
    layout_.end += nodes;
  }

  shared_pages pages_;
  table_layout layout_;  ///< Its end is the offset of the next node.
  std::vector<block> blocks_;
  std::vector<std::int64_t> counts_;
  std::size_t type_ = 0;  ///< The one being loaded.
};

}  // namespace gangway::detail
