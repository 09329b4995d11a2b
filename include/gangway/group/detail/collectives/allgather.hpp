#pragma once

#include <gangway/group/detail/collectives/argument_checks.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>

namespace gangway::detail::collectives {

/// The uneven allgather: gathers the counts, and then the data.
inline task allgather_with_counts(collective_context ctx, call_arguments args) {
  require_no_overlap(ctx, args.input, args.output);
  const auto counts = ctx.scratch_counts(ctx.size());
  counts[ctx.me()] = args.input.size() / ctx.element_size();
  co_await allgather_blocks(ctx, counts_as_blocks(ctx, counts));
  const auto all = resize_ragged(ctx, args.resizable, counts);
  ctx.copy(args.input, all[ctx.me()]);
  co_await allgather_blocks(ctx, all);
}

}  // namespace gangway::detail::collectives
