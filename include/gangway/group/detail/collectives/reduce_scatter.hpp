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

}  // namespace gangway::detail::collectives
