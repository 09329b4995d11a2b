#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/lookup/detail/table/slice_writer.hpp>

namespace gangway::detail {

GANGWAY_INLINE slice_writer::slice_writer(std::uint32_t partitions, std::size_t types, std::size_t expected_nodes)
    : layout_{partitions}, counts_(types * partitions) {
  reserve(expected_nodes);
}

GANGWAY_INLINE std::size_t slice_writer::start_type(std::size_t type) {
  type_ = type;
  return layout_.end = blocks_.size() << layout_.block_bits;
}

GANGWAY_INLINE void slice_writer::append_run(std::uint32_t partition, std::size_t count) {
  reserve(layout_.end + count);
  while (count > 0) {
    const std::size_t part = make_room(count);
    // The table starts as zeros, and an untouched page takes no memory.
    if (partition != 0) write(part, [&]<class T>(T* owners) { std::fill_n(owners, part, static_cast<T>(partition)); });
    counts_of(type_)[partition] += static_cast<std::int64_t>(part);
    advance(part);
    count -= part;
  }
}

GANGWAY_INLINE table_slice slice_writer::finish(std::span<const std::int64_t> bases) && {
  pages_.grow_to(layout_.bytes());
  auto* block_bases = reinterpret_cast<std::int64_t*>(pages_.data() + layout_.bases_at());
  auto* block_nodes = reinterpret_cast<std::uint32_t*>(pages_.data() + layout_.block_nodes_at());
  for (const block& each : std::exchange(blocks_, {})) {
    for (std::size_t p = 0; p < layout_.partitions; ++p) {
      *block_bases++ = bases[each.type * layout_.partitions + p] + each.earlier[p];
    }
    *block_nodes++ = static_cast<std::uint32_t>(each.nodes);
  }
  return {std::move(pages_), layout_};
}

GANGWAY_INLINE std::span<std::int64_t> slice_writer::counts_of(std::size_t type) {
  return std::span{counts_}.subspan(type * layout_.partitions, layout_.partitions);
}

GANGWAY_INLINE void slice_writer::reserve(std::size_t nodes) {
  if (nodes <= pages_.size() / layout_.owner_width) return;
  if (nodes > SIZE_MAX / 32) fail(errc::system, "cannot reserve a table of {} entries", nodes);
  pages_.grow_to(shared_memory::rounded_up(std::max(nodes * layout_.owner_width, 2 * pages_.size())));
}

GANGWAY_INLINE std::size_t slice_writer::make_room(std::size_t wanted) {
  if (layout_.end == blocks_.size() << layout_.block_bits) {
    const auto earlier = counts_of(type_);
    blocks_.push_back({{earlier.begin(), earlier.end()}, type_});
  }
  const std::size_t room = std::min(wanted, layout_.block_size() - blocks_.back().nodes);
  reserve(layout_.end + room);
  return room;
}

GANGWAY_INLINE void slice_writer::advance(std::size_t nodes) {
  blocks_.back().nodes += nodes;
  layout_.end += nodes;
}

}  // namespace gangway::detail
