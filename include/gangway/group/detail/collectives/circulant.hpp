#pragma once

#include <algorithm>
#include <bit>

#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// The circulant allgather and reduce-scatter, which are one pattern run in opposite directions. At distance d = 1, 2,
/// 4, ..., each member holds the d blocks that start with its own, cyclically, and receives the next d from the member
/// d places ahead. For any number of members this takes the fewest rounds, and each byte reaches each member once.

/// Visits `count` blocks from `first`, wrapping around, as one or two spans.
template <class Visit>
void for_each_span(const blocks<std::byte>& data, int first, int count, Visit&& visit) {
  visit(data.between(first, std::min(first + count, data.count)));
  if (first + count > data.count) visit(data.between(0, first + count - data.count));
}

/// Each member starts with its `own` block, and ends with all. It copies that block into place while it is being sent.
inline task allgather_blocks(collective_context ctx, blocks<std::byte> data, const_bytes own) {
  if (ctx.size() > 1) {
    ctx.send(ctx.after(ctx.me(), -1), own);
    ctx.receive(ctx.after(ctx.me(), 1), data[ctx.after(ctx.me(), 1)]);
  }
  ctx.copy(own, data[ctx.me()]);
  co_await ctx.wait_all();
  for (int distance = 2; distance < ctx.size(); distance *= 2) {
    const int count = std::min(distance, ctx.size() - distance);
    const int ahead = ctx.after(ctx.me(), distance);
    for_each_span(data, ctx.me(), count, [&](bytes run) { ctx.send(ctx.after(ctx.me(), -distance), run); });
    for_each_span(data, ahead, count, [&](bytes run) { ctx.receive(ahead, run); });
    co_await ctx.wait_all();
  }
}

inline task allgather_blocks(collective_context ctx, blocks<std::byte> data) {
  return allgather_blocks(ctx, data, data[ctx.me()]);
}

/// Each member ends with the reduction of all members' copies of its own block. The other blocks are overwritten.
inline task reduce_scatter_blocks(collective_context ctx, blocks<std::byte> data) {
  for (auto distance = static_cast<int>(std::bit_floor(ctx.size() - 1U)); distance > 0; distance /= 2) {
    const int count = std::min(distance, ctx.size() - distance);
    const int ahead = ctx.after(ctx.me(), distance);
    for_each_span(data, ahead, count, [&](bytes run) { ctx.send(ahead, run); });
    for_each_span(data, ctx.me(), count,
                  [&](bytes run) { ctx.receive_combining(ctx.after(ctx.me(), -distance), run); });
    co_await ctx.wait_all();
  }
}

}  // namespace gangway::detail::collectives
