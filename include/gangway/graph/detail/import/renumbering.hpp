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

/// Numbers the IDs that occur in some edges from 0, in ascending order, within a fixed amount of memory.
/// Small IDs get a bit each. If any is large, all ends are sorted on disk by ID, numbered, and sorted back.
class renumbering {
 public:
  using id_sink = std::function<void(std::int64_t)>;
  using edge_sink = std::function<void(std::int64_t, std::int64_t)>;

  explicit renumbering(std::filesystem::path scratch, std::size_t memory_bytes = 64 << 20);

  /// To be given every ID before `run`.
  void note(std::span<const std::int64_t> ids);

  /// Gives `on_id` the old ID of each node in turn, and then `on_edge` each edge in new IDs.
  void run(const edge_source& edges, const id_sink& on_id, const edge_sink& on_edge) const;

 private:
  bool grow_to(std::uint64_t words);

  void run_by_bits(const edge_source& edges, const id_sink& on_id, const edge_sink& on_edge) const;

  void run_by_sorting(const edge_source& edges, const id_sink& on_id, const edge_sink& on_edge) const;

  std::filesystem::path scratch_;
  std::size_t half_bytes_;  ///< Either way has two things of this size.
  std::vector<std::uint64_t> seen_;
  bool any_is_large_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/renumbering.ipp>
#endif
