#pragma once

#include <gangway/graph/detail/formats/node_sizes.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::int64_t node_sizes::of(std::uint64_t node) {
  if (node - first_ >= count_) move_to(node);
  return block_.empty() ? 1 : block_[node - first_];
}

[[gnu::noinline]] GANGWAY_INLINE void node_sizes::move_to(std::uint64_t node) {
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

}  // namespace gangway::detail
