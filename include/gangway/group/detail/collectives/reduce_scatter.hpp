#pragma once

#include <array>

#include <gangway/group/detail/collectives/argument_checks.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>
#include <gangway/group/detail/collectives/shm_collectives.hpp>
#include <gangway/group/detail/collectives/staged_exchange.hpp>

namespace gangway::detail::collectives {

/// Reduces a copy, so that the input is unchanged.
inline task reduce_scatter_circulant(collective_context ctx, blocks<const std::byte> input, bytes output) {
  const auto copy = as_blocks(ctx, ctx.scratch_copy(input.all), input.offsets);
  co_await reduce_scatter_blocks(ctx, copy);
  ctx.copy(copy[ctx.me()], output);
}

/// Sends each block straight to its owner. It takes a round for each other member, but needs no copy of the input.
inline task reduce_scatter_pairwise(collective_context ctx, blocks<const std::byte> input, bytes output) {
  ctx.copy(input[ctx.me()], output);
  for (int steps = ctx.size() - 1; steps > 0; --steps) {
    ctx.send(ctx.after(ctx.me(), steps), input[ctx.after(ctx.me(), steps)]);
    ctx.receive_combining(ctx.after(ctx.me(), -steps), output);
    co_await ctx.wait_all();
  }
}

/// `output` is this member's own block of `input`, or lies outside it.
inline task reduce_to_own_block(collective_context ctx, blocks<const std::byte> input, bytes output) {
  constexpr std::size_t min_pairwise_block_size = 256 << 10;
  // Up to three members, both take the same rounds, and reduce in the same order.
  const bool pairwise = ctx.size() <= 3 || input.all.size() / ctx.size() >= min_pairwise_block_size;
  return (pairwise ? reduce_scatter_pairwise : reduce_scatter_circulant)(ctx, input, output);
}

inline task reduce_scatter_by_messages(collective_context ctx, call_arguments args) {
  return reduce_to_own_block(ctx, as_blocks(ctx, args.input), args.output);
}

/// The uneven reduce-scatter, into an output that already has its size.
inline task reduce_scatter_by_counts(collective_context ctx, call_arguments args) {
  return reduce_to_own_block(ctx, input_blocks_by_counts(ctx, args), args.output);
}

/// Reduces this member's block in the payloads of the members `behind`, `behind + distance`, ... places before it. The
/// order is that of `reduce_scatter_blocks`, so the result is bitwise identical before and after the region is mapped.
/// The result is in `room`, unless it is a single block.
inline const_bytes reduce_own_blocks(const collective_context& ctx, int behind, int distance, bytes room) {
  if (behind + distance >= ctx.size()) {
    return ctx.region().payload_of(ctx.after(ctx.me(), -behind)).subspan(ctx.me() * room.size(), room.size());
  }
  std::array<std::byte, shared_region::max_payload_size / 2> more_room;
  copy_bytes(reduce_own_blocks(ctx, behind, 2 * distance, room), room.data());
  ctx.combine(room, reduce_own_blocks(ctx, behind + distance, 2 * distance, bytes{more_room}.first(room.size())));
  return room;
}

inline task reduce_scatter_shm_small(collective_context ctx, call_arguments args) {
  return exchange_payloads(ctx, args.input,
                           [own = args.output](const collective_context& ctx) { reduce_own_blocks(ctx, 0, 1, own); });
}

inline task reduce_scatter_shm_staged(collective_context ctx, call_arguments args) {
  const auto stage = [ctx, input = as_blocks(ctx, args.input), own = args.output](const block_slice& slice) {
    for (int to = 0; to < ctx.size(); ++to) {
      copy_bytes(slice.of(input[to]), (to == ctx.me() ? slice.of(own) : slice.staged(ctx.me(), to)).data());
    }
  };
  const auto collect = [ctx, own = args.output](const block_slice& slice) {
    for (int steps = 1; steps < ctx.size(); ++steps) {
      ctx.combine(slice.of(own), slice.staged(ctx.after(ctx.me(), steps), ctx.me()));
    }
  };
  return staged_exchange(ctx, args.output.size(), longest_slice(ctx.size(), ctx.element_size()), stage, collect);
}

}  // namespace gangway::detail::collectives
