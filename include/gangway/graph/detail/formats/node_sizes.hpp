#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/weight_file.hpp>

namespace gangway::detail {

/// What it costs to send each node: its size if it has one, and else 1. Quick for IDs that mostly ascend.
class node_sizes {
 public:
  /// `graph` must outlive it.
  explicit node_sizes(const dataset& graph) : graph_{graph} {}

  std::int64_t of(std::uint64_t node) {
    if (node - first_ >= count_) move_to(node);
    return block_.empty() ? 1 : block_[node - first_];
  }

 private:
  [[gnu::noinline]] void move_to(std::uint64_t node) {
    auto type = graph_.node_types.begin();
    std::uint64_t typed_id = node;
    while (typed_id >= static_cast<std::uint64_t>(type->count)) typed_id -= type++->count;
    first_ = node;
    count_ = type->count - typed_id;
    block_.clear();
    if (type->sizes.empty()) return;
    const weight_file file{type->sizes};
    file.expect_size(type->count);
    block_.resize(count_ = std::min<std::uint64_t>(count_, 1 << 16));
    file.read(typed_id, block_);
  }

  const dataset& graph_;
  std::uint64_t first_ = 0;
  std::uint64_t count_ = 0;
  std::vector<std::int64_t> block_;  ///< Empty for a type without sizes.
};

}  // namespace gangway::detail
