#pragma once

#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// The dissemination barrier: after the round at distance d, each member has heard from the 2d - 1 members before it.
inline task barrier_by_dissemination(collective_context ctx, call_arguments /*args*/ = {}) {
  for (int distance = 1; distance < ctx.size(); distance *= 2) {
    ctx.send(ctx.after(ctx.me(), distance), {});
    ctx.receive(ctx.after(ctx.me(), -distance), {});
    co_await ctx.wait_all();
  }
}

}  // namespace gangway::detail::collectives
