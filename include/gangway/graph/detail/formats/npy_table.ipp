#pragma once

#include <fmt/format.h>

#include <gangway/graph/detail/formats/npy_table.hpp>

namespace gangway::detail {

GANGWAY_INLINE npy_table::npy_table(input_file file, std::array<column, 2> columns)
    : array_{std::move(file)}, columns_{std::move(columns)} {
  array_.require_integers("IDs");
  if (array_.size() == 0) return;
  const auto& shape = array_.shape();
  if (shape.size() != 2 || shape[1] != 2) array_.reject_shape("edges need (rows, 2)");
}

GANGWAY_INLINE void npy_table::read_block(std::uint64_t first, std::span<std::int64_t> sources,
                                          std::span<std::int64_t> destinations) const {
  if (array_.in_fortran_order()) {
    array_.read(first, sources);
    return array_.read(edges() + first, destinations);
  }
  std::array<std::int64_t, 2 * block_edges> pairs;
  array_.read(2 * first, {pairs.data(), 2 * sources.size()});
  for (std::size_t edge = 0; edge < sources.size(); ++edge) {
    sources[edge] = pairs[2 * edge];
    destinations[edge] = pairs[2 * edge + 1];
  }
}

GANGWAY_INLINE void npy_table::check_range(const column& wanted, std::uint64_t first,
                                           std::span<const std::int64_t> ids) const {
  const auto wrong = std::ranges::find_if(ids, [&](std::int64_t id) { return id < 0 || id >= wanted.limit; });
  if (wrong == ids.end()) return;
  wanted.reject(fmt::format("{}: row {} (from 0)", array_.name(), first + (wrong - ids.begin())),
                array_.format_value(*wrong));
}

}  // namespace gangway::detail
