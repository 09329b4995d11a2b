#pragma once

#include <gangway/group/detail/collectives/argument_checks.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// Only the root uses `all`.
inline task gather_blocks(collective_context ctx, const_bytes own, blocks<std::byte> all, int root) {
  if (ctx.me() == root) {
    for (int from = 0; from < ctx.size(); ++from) {
      if (from != root) ctx.receive(from, all[from]);
    }
    ctx.copy(own, all[root]);
  } else {
    ctx.send(root, own);
  }
  co_await ctx.wait_all();
}

/// The uneven gather: gathers the counts, and then the data.
inline task gather_with_counts(collective_context ctx, call_arguments args) {
  require_no_overlap(ctx, args.input, args.output);
  const auto counts = ctx.scratch_counts(ctx.size());
  std::ranges::fill(counts, 0);
  const auto own_count = counts.subspan(ctx.me(), 1);
  own_count[0] = args.input.size() / ctx.element_size();
  co_await gather_blocks(ctx, std::as_bytes(own_count), counts_as_blocks(ctx, counts), args.rank);
  if (ctx.me() != args.rank) own_count[0] = 0;
  co_await gather_blocks(ctx, args.input, resize_ragged(ctx, args.resizable, counts), args.rank);
}

}  // namespace gangway::detail::collectives
