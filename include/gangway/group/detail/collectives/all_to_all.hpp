#pragma once

#include <gangway/group/detail/collectives/argument_checks.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/shm_collectives.hpp>
#include <gangway/group/detail/collectives/staged_exchange.hpp>

namespace gangway::detail::collectives {

/// Pairwise exchange. Each member starts with its successor, so that they do not all send to rank 0 at once.
inline task exchange_blocks(collective_context ctx, blocks<const std::byte> outgoing, blocks<std::byte> incoming) {
  constexpr int max_in_flight = 32;
  for (int steps = 1; steps < ctx.size(); ++steps) {
    const int to = ctx.after(ctx.me(), steps);
    const int from = ctx.after(ctx.me(), -steps);
    ctx.send(to, outgoing[to]);
    ctx.receive(from, incoming[from]);
    if (steps % max_in_flight == 0) co_await ctx.wait_all();
  }
  ctx.copy(outgoing[ctx.me()], incoming[ctx.me()]);
  co_await ctx.wait_all();
}

inline task all_to_all_by_messages(collective_context ctx, call_arguments args) {
  return exchange_blocks(ctx, as_blocks(ctx, args.input), as_blocks(ctx, args.output));
}

/// Each member publishes all its blocks as its barrier payload, and copies its own block from each of the others.
inline task all_to_all_shm_small(collective_context ctx, call_arguments args) {
  return exchange_payloads(ctx, args.input, [incoming = args.output](const collective_context& ctx) {
    const std::size_t size = incoming.size() / ctx.size();
    for (int from = 0; from < ctx.size(); ++from) {
      copy_bytes(ctx.region().payload_of(from).subspan(ctx.me() * size, size), incoming.data() + from * size);
    }
  });
}

/// A member copies its own block directly.
inline task all_to_all_shm_staged(collective_context ctx, call_arguments args) {
  const auto outgoing = as_blocks(ctx, args.input);
  const auto incoming = as_blocks(ctx, args.output);
  const auto stage = [=](const block_slice& slice) {
    for (int to = 0; to < ctx.size(); ++to) {
      copy_bytes(slice.of(outgoing[to]), (to == ctx.me() ? slice.of(incoming[to]) : slice.staged(ctx.me(), to)).data());
    }
  };
  const auto collect = [=](const block_slice& slice) {
    for (int from = 0; from < ctx.size(); ++from) {
      if (from != ctx.me()) copy_bytes(slice.staged(from, ctx.me()), slice.of(incoming[from]).data());
    }
  };
  return staged_exchange(ctx, outgoing.equal_size, longest_slice(ctx.size()), stage, collect);
}

/// The uneven all-to-all: exchanges the counts, and then the data.
inline task all_to_all_with_counts(collective_context ctx, call_arguments args) {
  require_no_overlap(ctx, args.input, args.output);
  const auto outgoing = input_blocks_by_counts(ctx, args);
  const auto sent = ctx.scratch_counts(ctx.size());
  const auto coming = ctx.scratch_counts(ctx.size());
  std::ranges::copy(args.counts, sent.begin());
  co_await exchange_blocks(ctx, counts_as_blocks(ctx, sent).read_only(), counts_as_blocks(ctx, coming));
  co_await exchange_blocks(ctx, outgoing, resize_ragged(ctx, args.resizable, coming));
}

}  // namespace gangway::detail::collectives
