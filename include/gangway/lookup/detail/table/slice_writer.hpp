#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/lookup/detail/table/count_partitions.hpp>
#include <gangway/lookup/detail/table/table_slice.hpp>

namespace gangway::detail {

/// Builds one member's slice of the table, one node type after another.
class slice_writer {
 public:
  slice_writer(std::uint32_t partitions, std::size_t types, std::size_t expected_nodes);

  /// Returns the offset that the next appended node will have.
  std::size_t start_type(std::size_t type);

  /// Returns false if a partition is out of range. The writer is then unusable.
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

  /// `partition` must be in range.
  void append_run(std::uint32_t partition, std::size_t count);

  /// The number of nodes in this slice, by type and then partition.
  const std::vector<std::int64_t>& counts() const { return counts_; }

  /// `bases` is laid out like `counts()`, and holds the shuffled ID of the first node of each count.
  table_slice finish(std::span<const std::int64_t> bases) &&;

 private:
  struct block {
    std::vector<std::int64_t> earlier;  ///< For each partition, the number of this type's nodes in earlier blocks.
    std::size_t type = 0;
    std::size_t nodes = 0;
  };

  std::span<std::int64_t> counts_of(std::size_t type);

  void reserve(std::size_t nodes);

  /// How many of the `wanted` nodes fit in the current block, starting a new block if needed.
  std::size_t make_room(std::size_t wanted);

  /// Calls `fill` with a pointer to the owners of the next `nodes`.
  template <class Fill>
  void write(std::size_t nodes, Fill fill) {
    const std::size_t begin = layout_.end * layout_.owner_width;
    pages_.prefer_huge_pages(begin, nodes * layout_.owner_width);
    with_width(layout_.owner_width, [&]<class T>(T) { fill(reinterpret_cast<T*>(pages_.data() + begin)); });
  }

  void advance(std::size_t nodes);

  shared_memory pages_{"gangway-table"};
  table_layout layout_;  ///< Its end is the offset of the next node.
  std::vector<block> blocks_;
  std::vector<std::int64_t> counts_;
  std::size_t type_ = 0;  ///< The type being loaded.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/table/slice_writer.ipp>
#endif
