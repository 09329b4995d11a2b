#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/weight_file.hpp>

namespace gangway::detail {

/// Looks up the cost of sending a node: its size if the dataset has sizes, else 1. It caches one block of sizes, so it
/// is fast for mostly ascending IDs.
class node_sizes {
 public:
  /// `graph` must outlive it.
  explicit node_sizes(const dataset& graph) : graph_{graph} {}

  std::int64_t of(std::uint64_t node) {
    if (node - first_ >= count_) load_block(node);
    return block_.empty() ? 1 : block_[node - first_];
  }

 private:
  void load_block(std::uint64_t node);

  const dataset& graph_;
  std::uint64_t first_ = 0;
  std::uint64_t count_ = 0;
  std::vector<std::int64_t> block_;  ///< Empty for a type without sizes.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/node_sizes.ipp>
#endif
