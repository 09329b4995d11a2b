#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/edge_reader.hpp>
#include <gangway/graph/detail/io/external_sort.hpp>

namespace gangway::detail {

/// Passes all edges to a visitor, in the same order each time.
using edge_source = std::function<void(const edge_visitor&)>;

/// Renumbers the IDs that occur in a set of edges from 0, in ascending order, in a fixed amount of memory. Small IDs
/// use a bitmap. If any ID is too large for that, all edge ends are sorted on disk by ID, numbered, and sorted back.
class renumbering {
 public:
  using id_sink = std::function<void(std::int64_t)>;
  using edge_sink = std::function<void(std::int64_t, std::int64_t)>;

  explicit renumbering(std::filesystem::path scratch, std::size_t memory_bytes = 64 << 20);

  /// Every ID must be added before `run`.
  void add_ids(std::span<const std::int64_t> ids);

  /// Calls `on_id` with the original ID of each node in order, and then `on_edge` with each edge in new IDs.
  void run(const edge_source& edges, const id_sink& on_id, const edge_sink& on_edge) const;

 private:
  bool grow_to(std::uint64_t words);

  void run_with_bitmap(const edge_source& edges, const id_sink& on_id, const edge_sink& on_edge) const;

  void run_by_sorting(const edge_source& edges, const id_sink& on_id, const edge_sink& on_edge) const;

  std::filesystem::path scratch_;
  std::size_t half_bytes_;  ///< Each method keeps two buffers of this size.
  std::vector<std::uint64_t> seen_;
  bool any_is_large_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/renumbering.ipp>
#endif
