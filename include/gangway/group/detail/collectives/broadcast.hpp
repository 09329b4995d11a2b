#pragma once

#include <gangway/group/detail/collectives/binomial_tree.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>
#include <gangway/group/detail/collectives/scatter.hpp>
#include <gangway/group/detail/collectives/staged_exchange.hpp>

namespace gangway::detail::collectives {

inline task broadcast_down_tree(collective_context ctx, bytes data, int root) {
  const binomial_tree tree{ctx, root};
  if (!tree.is_root()) {
    ctx.receive(tree.parent(), data);
    co_await ctx.wait_all();
  }
  tree.send_to_children(data);
  co_await ctx.wait_all();
}

/// The same tree. The root and the leaves have a single step, so they need no coroutine.
inline task broadcast_on_one_host(collective_context ctx, call_arguments args) {
  const binomial_tree tree{ctx, args.rank};
  if (!tree.is_root() && tree.children() > 0) return broadcast_down_tree(ctx, args.output, args.rank);
  if (!tree.is_root()) ctx.receive(tree.parent(), args.output);
  tree.send_to_children(args.output);
  return {};
}

/// The root stages one slice while the others copy the one before.
inline task broadcast_shm_staged(collective_context ctx, call_arguments args) {
  const auto stage = [ctx, data = args.output, root = args.rank](const block_slice& slice) {
    if (ctx.me() == root) copy_bytes(slice.of(data), slice.staged(root).data());
  };
  const auto collect = [ctx, data = args.output, root = args.rank](const block_slice& slice) {
    if (ctx.me() != root) copy_bytes(slice.staged(root), slice.of(data).data());
  };
  return staged_exchange(ctx, args.output.size(), longest_slice(1), stage, collect);
}

/// Scatter and then allgather. The root's network link carries the message about twice, rather than once for each level
/// of a tree.
inline task broadcast_scatter_allgather(collective_context ctx, bytes data, int root) {
  const auto all = as_blocks(ctx, data);
  co_await scatter_blocks(ctx, all.read_only(), all[ctx.me()], root);
  co_await allgather_blocks(ctx, all);
}

inline task broadcast_across_hosts(collective_context ctx, bytes data, int root) {
  constexpr std::size_t min_block_size = 64 << 10;
  const bool in_blocks = ctx.size() > 4 && data.size() / ctx.size() >= min_block_size;
  return in_blocks ? broadcast_scatter_allgather(ctx, data, root) : broadcast_down_tree(ctx, data, root);
}

/// Broadcasts within the root's host, then among the hosts' leaders, and then within the other hosts.
inline task broadcast_hierarchical(collective_context ctx, bytes data, int root) {
  const topology& group = ctx.group();
  const collective_context same_host = ctx.restricted_to(group.same_host);
  const auto& local_ranks = group.same_host.ranks;
  const auto root_here =
      static_cast<int>(std::ranges::find(local_ranks, group.everyone.ranks[root]) - local_ranks.begin());
  const bool root_is_here = root_here < same_host.size();
  if (root_is_here) co_await broadcast_down_tree(same_host, data, root_here);
  if (same_host.me() == 0) {
    co_await broadcast_across_hosts(ctx.restricted_to(group.leaders), data, group.leader_of[root]);
  }
  if (!root_is_here) co_await broadcast_down_tree(same_host, data, 0);
}

}  // namespace gangway::detail::collectives
