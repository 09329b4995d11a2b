#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/column.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>

namespace gangway::detail {

/// A NumPy `.npy` file of edges, of shape (edges, 2).
class npy_table {
 public:
  npy_table(input_file file, std::array<column, 2> columns);

  /// Passes the edges of one split to `visit` in batches, as a `span<const int64_t>` of sources and one of
  /// destinations.
  template <class Visit>
  void read(even_split part, Visit&& visit) const {
    std::array<std::array<std::int64_t, block_edges>, 2> values;
    for (auto first = part.begin_in(edges()), end = part.end_in(edges()); first < end; first += block_edges) {
      const auto count = std::min(block_edges, end - first);
      const std::span sources{values[0].data(), count};
      const std::span destinations{values[1].data(), count};
      read_block(first, sources, destinations);
      check_range(columns_[0], first, sources);
      check_range(columns_[1], first, destinations);
      visit(sources, destinations);
    }
  }

 private:
  static constexpr std::uint64_t block_edges = 2048;

  std::uint64_t edges() const { return array_.size() / 2; }

  void read_block(std::uint64_t first, std::span<std::int64_t> sources, std::span<std::int64_t> destinations) const;

  void check_range(const column& wanted, std::uint64_t first, std::span<const std::int64_t> ids) const;

  npy_array array_;
  std::array<column, 2> columns_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/npy_table.ipp>
#endif
