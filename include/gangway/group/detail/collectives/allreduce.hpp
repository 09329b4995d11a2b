#pragma once

#include <gangway/group/detail/collectives/allreduce_shm.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/broadcast.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>
#include <gangway/group/detail/collectives/reduce.hpp>

namespace gangway::detail::collectives {

/// Recursive doubling: partners exchange partial results, and both combine them. Each member beyond the largest power
/// of two first sends its data to a member below it, and at the end gets the result back.
inline task allreduce_by_doubling(collective_context ctx, bytes data) {
  const int power_of_two = doubling_size(ctx);
  if (ctx.me() >= power_of_two) {
    ctx.send(ctx.me() - power_of_two, data);
    co_await ctx.wait_all();
    ctx.receive(ctx.me() - power_of_two, data);
    co_await ctx.wait_all();
    co_return;
  }
  const int folded_member = ctx.me() + power_of_two;
  if (folded_member < ctx.size()) {
    ctx.receive_combining(folded_member, data);
    co_await ctx.wait_all();
  }
  bytes ours = data;
  bytes theirs = ctx.scratch(data.size());
  for (int distance = 1; distance < power_of_two; distance *= 2) {
    const int partner = ctx.me() ^ distance;
    ctx.send(partner, ours);
    ctx.receive(partner, theirs);
    co_await ctx.wait_all();
    // Both partners must combine in the same order, or -0 and NaN could make their results differ.
    if (partner < ctx.me()) std::swap(ours, theirs);
    ctx.combine(ours, theirs);
  }
  ctx.copy(ours, data);
  if (folded_member < ctx.size()) ctx.send(folded_member, data);
  co_await ctx.wait_all();
}

/// Reduce-scatter and then allgather: each block is reduced by one member and copied to the rest.
inline task allreduce_scatter_allgather(collective_context ctx, bytes data) {
  co_await reduce_scatter_blocks(ctx, as_blocks(ctx, data));
  co_await allgather_blocks(ctx, as_blocks(ctx, data));
}

inline task allreduce_flat(collective_context ctx, bytes data) {
  constexpr std::size_t max_doubling_size = 32 << 10;
  return data.size() <= max_doubling_size ? allreduce_by_doubling(ctx, data) : allreduce_scatter_allgather(ctx, data);
}

/// Reduces to each host's leader, runs an allreduce among the leaders, and broadcasts within each host.
inline task allreduce_hierarchical(collective_context ctx, bytes data) {
  const collective_context same_host = ctx.restricted_to(ctx.group().same_host);
  co_await reduce_up_tree(same_host, data, 0);
  if (same_host.me() == 0) co_await allreduce_flat(ctx.restricted_to(ctx.group().leaders), data);
  co_await broadcast_down_tree(same_host, data, 0);
}

inline task allreduce_by_messages(collective_context ctx, call_arguments args) {
  return ctx.group().hierarchical() ? allreduce_hierarchical(ctx, args.output) : allreduce_flat(ctx, args.output);
}

}  // namespace gangway::detail::collectives
