#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/weight_file.hpp>

namespace gangway::detail {

/// What it costs to send each node: its size if it has one, and else 1. Quick for IDs that mostly ascend.
class node_sizes {
 public:
  /// `graph` must outlive it.
  explicit node_sizes(const dataset& graph) : graph_{graph} {}

  std::int64_t of(std::uint64_t node);

 private:
  void move_to(std::uint64_t node);

  const dataset& graph_;
  std::uint64_t first_ = 0;
  std::uint64_t count_ = 0;
  std::vector<std::int64_t> block_;  ///< Empty for a type without sizes.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/node_sizes.ipp>
#endif
