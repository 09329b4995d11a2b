#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include <gangway/graph/detail/import/renumbering.hpp>
#include <gangway/graph/detail/import/segmented_renumbering.hpp>

namespace gangway::detail {

/// For integers in a narrow range: the number of an ID is the count of the bits below its own.
inline void renumber_by_bitmap(std::span<id_column* const> columns, std::int64_t least, std::uint64_t range,
                               const new_id_visitor& on_new_id, const std::filesystem::path& scratch) {
  struct word {
    std::uint64_t seen = 0;
    std::int64_t before = 0;
  };
  std::vector<word> words(range / 64 + 1);
  for (const id_column* column : columns) {
    column->for_each_batch([&](std::span<std::int64_t> ids) {
      for (const std::int64_t id : ids)
        words[std::uint64_t(id - least) / 64].seen |= std::uint64_t{1} << (id - least) % 64;
    });
  }
  std::int64_t nodes = 0;
  for (std::int64_t at = 0; at < std::ssize(words); ++at) {
    words[at].before = nodes;
    for (auto bits = words[at].seen; bits != 0; bits &= bits - 1, ++nodes) {
      report_new_id(on_new_id, least + 64 * at + std::countr_zero(bits));
    }
  }
  if (least == 0 && std::cmp_equal(nodes, range + 1)) return;
  for (id_column* column : columns) {
    id_column typed{scratch};
    column->for_each_batch([&](std::span<std::int64_t> ids) {
      for (std::int64_t& id : ids) {
        const auto place = static_cast<std::uint64_t>(id - least);
        id = words[place / 64].before + std::popcount(words[place / 64].seen & ((std::uint64_t{1} << place % 64) - 1));
      }
      typed.append(ids);
    });
    *column = std::move(typed);
  }
}

GANGWAY_INLINE void renumber(const dataset::node_type& known, std::span<id_column* const> columns,
                             const std::function<void(std::string_view)>& on_new_id,
                             const std::filesystem::path& scratch, std::size_t memory_bytes) {
  std::int64_t least = INT64_MAX;
  std::int64_t largest = INT64_MIN;
  for (const id_column* column : columns) {
    least = std::min(least, column->least);
    largest = std::max(largest, column->largest);
  }
  const std::uint64_t range = static_cast<std::uint64_t>(largest) - static_cast<std::uint64_t>(least);
  if (known.count == 0 && least <= largest && range / 4 < memory_bytes) {
    return renumber_by_bitmap(columns, least, range, on_new_id, scratch);
  }
  segmented_renumbering{scratch, memory_bytes}.run(known, columns, on_new_id);
}

}  // namespace gangway::detail
