#pragma once

#include <gangway/group/detail/collectives/argument_checks.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// Only the root uses `all`.
inline task scatter_blocks(collective_context ctx, blocks<const std::byte> all, bytes own, int root) {
  if (ctx.me() == root) {
    for (int to = 0; to < ctx.size(); ++to) {
      if (to != root) ctx.send(to, all[to]);
    }
    ctx.copy(all[root], own);
  } else {
    ctx.receive(root, own);
  }
  co_await ctx.wait_all();
}

/// The uneven scatter: scatters the counts, and then the data.
inline task scatter_with_counts(collective_context ctx, call_arguments args) {
  const bool is_root = ctx.me() == args.rank;
  if (is_root) require_no_overlap(ctx, args.input, args.output);
  const auto all = is_root ? input_blocks_by_counts(ctx, args) : as_blocks(ctx, const_bytes{});
  const auto counts = ctx.scratch_counts(ctx.size());
  if (is_root) std::ranges::copy(args.counts, counts.begin());
  const auto own_count = counts.subspan(ctx.me(), 1);
  co_await scatter_blocks(ctx, counts_as_blocks(ctx, counts).read_only(), std::as_writable_bytes(own_count), args.rank);
  co_await scatter_blocks(ctx, all, resize_result(ctx, args.resizable, own_count[0]), args.rank);
}

}  // namespace gangway::detail::collectives
