#pragma once

#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// After the round at distance d, each member holds the reduction of itself and the 2d - 1 before it, in rank order.
inline task scan_by_doubling(collective_context ctx, bytes data) {
  bytes ours = data;
  bytes earlier = ctx.scratch(ours.size());
  for (int distance = 1; distance < ctx.size(); distance *= 2) {
    if (ctx.me() + distance < ctx.size()) ctx.send(ctx.me() + distance, ours);
    if (ctx.me() >= distance) ctx.receive(ctx.me() - distance, earlier);
    co_await ctx.wait_all();
    if (ctx.me() < distance) continue;
    ctx.combine(earlier, ours);
    std::swap(ours, earlier);
  }
  ctx.copy(ours, data);
}

}  // namespace gangway::detail::collectives
