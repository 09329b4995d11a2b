#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/import/renumbering.hpp>

namespace gangway::detail {

GANGWAY_INLINE renumbering::renumbering(std::filesystem::path scratch, std::size_t memory_bytes)
    : scratch_{std::move(scratch)}, half_bytes_{memory_bytes / 2} {}

GANGWAY_INLINE void renumbering::add_ids(std::span<const std::int64_t> ids) {
  for (const std::uint64_t id : ids) {
    if (id / 64 >= seen_.size() && !grow_to(id / 64 + 1)) return;
    seen_[id / 64] |= std::uint64_t{1} << id % 64;
  }
}

GANGWAY_INLINE void renumbering::run(const edge_source& edges, const id_sink& on_id, const edge_sink& on_edge) const {
  any_is_large_ ? run_by_sorting(edges, on_id, on_edge) : run_with_bitmap(edges, on_id, on_edge);
}

GANGWAY_INLINE bool renumbering::grow_to(std::uint64_t words) {
  any_is_large_ = any_is_large_ || words > half_bytes_ / sizeof(std::uint64_t);
  if (any_is_large_) {
    seen_ = std::vector<std::uint64_t>{};
  } else {
    seen_.reserve(half_bytes_ / sizeof(std::uint64_t));
    seen_.resize(words);
  }
  return !any_is_large_;
}

GANGWAY_INLINE void renumbering::run_with_bitmap(const edge_source& edges, const id_sink& on_id,
                                                 const edge_sink& on_edge) const {
  std::vector<std::int64_t> seen_before(seen_.size());
  std::int64_t nodes = 0;
  for (std::int64_t word = 0; word < std::ssize(seen_); ++word) {
    seen_before[word] = nodes;
    for (auto bits = seen_[word]; bits != 0; bits &= bits - 1, ++nodes) on_id(64 * word + std::countr_zero(bits));
  }
  const auto renumbered = [&](std::uint64_t id) {
    const auto bit = std::uint64_t{1} << id % 64;
    if (id / 64 >= seen_.size() || (seen_[id / 64] & bit) == 0) {
      fail(errc::bad_input, "the file changed while it was being read");
    }
    return seen_before[id / 64] + std::popcount(seen_[id / 64] & (bit - 1));
  };
  std::vector<std::pair<std::int64_t, std::int64_t>> batch;
  edges([&](auto from, auto to) {
    // A separate loop, so that the cache misses overlap.
    batch.resize(from.size());
    for (std::size_t edge = 0; edge < from.size(); ++edge) batch[edge] = {renumbered(from[edge]), renumbered(to[edge])};
    for (const auto& [source, destination] : batch) on_edge(source, destination);
  });
}

GANGWAY_INLINE void renumbering::run_by_sorting(const edge_source& edges, const id_sink& on_id,
                                                const edge_sink& on_edge) const {
  external_sort by_id{scratch_, half_bytes_};
  std::int64_t ends = 0;
  edges([&](auto from, auto to) {
    for (std::size_t edge = 0; edge < from.size(); ++edge) {
      by_id.add({from[edge], ends++});
      by_id.add({to[edge], ends++});
    }
  });

  external_sort by_position{scratch_, half_bytes_};
  std::int64_t node = -1;
  std::int64_t last_id = -1;
  std::move(by_id).drain([&](external_sort::record end) {
    if (std::exchange(last_id, end.key) != end.key) {
      on_id(end.key);
      ++node;
    }
    by_position.add({end.value, node});
  });

  std::int64_t source = 0;
  std::move(by_position).drain([&](external_sort::record end) {
    if (end.key % 2 == 1) on_edge(source, end.value);
    source = end.value;
  });
}

}  // namespace gangway::detail
