#pragma once

#include <functional>

#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail {

/// Requires `whole` to hold one block the size of `part` for each member.
inline void require_blocks(const collective_context& ctx, const_bytes whole, const_bytes part) {
  if (whole.size() == part.size() * ctx.size()) return;
  const std::size_t each = part.size() / ctx.element_size();
  ctx.reject("the buffer for all members must hold {} elements ({} members x {}), but holds {}", each * ctx.size(),
             ctx.size(), each, whole.size() / ctx.element_size());
}

inline bool overlap(const_bytes one, const_bytes other) {
  const std::less<> before;
  return !one.empty() && !other.empty() && before(one.data(), other.data() + other.size()) &&
         before(other.data(), one.data() + one.size());
}

inline void require_no_overlap(const collective_context& ctx, const_bytes input, const_bytes output) {
  if (overlap(input, output)) ctx.reject("the input and the output overlap");
}

/// Allows `part` to be this member's own block of `whole`, but no other overlap.
inline void require_no_overlap_or_in_place(const collective_context& ctx, const_bytes part, const_bytes whole) {
  if (part.data() != as_blocks(ctx, whole)[ctx.me()].data()) require_no_overlap(ctx, part, whole);
}

}  // namespace gangway::detail
