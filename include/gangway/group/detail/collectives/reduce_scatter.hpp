#pragma once

#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>

namespace gangway::detail::collectives {

/// Reduces a copy, so that the input is unchanged.
inline task reduce_to_own_block(collective_context ctx, blocks<const std::byte> input, bytes output) {
  const auto copy = as_blocks(ctx, ctx.scratch_copy(input.all), input.offsets);
  co_await reduce_scatter_blocks(ctx, copy);
  ctx.copy(copy[ctx.me()], output);
}

/// The uneven reduce-scatter, into an output that already has its size.
inline task reduce_scatter_by_counts(collective_context ctx, call_arguments args) {
  return reduce_to_own_block(ctx, input_blocks_by_counts(ctx, args), args.output);
}

}  // namespace gangway::detail::collectives
