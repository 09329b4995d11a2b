#pragma once

#include <gangway/graph/detail/formats/node_sizes.hpp>

namespace gangway::detail {

[[gnu::noinline]] GANGWAY_INLINE void node_sizes::load_block(std::uint64_t node) {
  auto type = graph_.node_types.begin();
  std::uint64_t typed_id = node;
  while (typed_id >= static_cast<std::uint64_t>(type->count)) typed_id -= type++->count;
  first_ = node;
  count_ = type->count - typed_id;
  block_.clear();
  if (type->sizes.empty()) return;
  const weight_file file{type->sizes};
  file.require_size(type->count);
  block_.resize(count_ = std::min<std::uint64_t>(count_, 1 << 16));
  file.read(typed_id, block_);
}

}  // namespace gangway::detail
