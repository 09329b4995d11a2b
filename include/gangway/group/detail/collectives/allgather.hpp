#pragma once

#include <gangway/group/detail/collectives/argument_checks.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>
#include <gangway/group/detail/collectives/shm_collectives.hpp>
#include <gangway/group/detail/collectives/staged_exchange.hpp>

namespace gangway::detail::collectives {

inline task allgather_by_messages(collective_context ctx, call_arguments args) {
  return allgather_blocks(ctx, as_blocks(ctx, args.output), args.input);
}

inline task allgather_shm_small(collective_context ctx, call_arguments args) {
  return exchange_payloads(ctx, args.input, [all = args.output](const collective_context& ctx) {
    for (int from = 0; from < ctx.size(); ++from) {
      const const_bytes block = ctx.region().payload_of(from);
      copy_bytes(block, all.data() + from * block.size());
    }
  });
}

inline task allgather_shm_staged(collective_context ctx, call_arguments args) {
  const auto all = as_blocks(ctx, args.output);
  const auto stage = [=, own = args.input](const block_slice& slice) {
    copy_bytes(slice.of(own), slice.staged(ctx.me()).data());
    copy_bytes(slice.of(own), slice.of(all[ctx.me()]).data());
  };
  const auto collect = [=](const block_slice& slice) {
    for (int from = 0; from < ctx.size(); ++from) {
      if (from != ctx.me()) copy_bytes(slice.staged(from), slice.of(all[from]).data());
    }
  };
  return staged_exchange(ctx, args.input.size(), longest_slice(1), stage, collect);
}

/// The uneven allgather: gathers the counts, and then the data.
inline task allgather_with_counts(collective_context ctx, call_arguments args) {
  require_no_overlap(ctx, args.input, args.output);
  const auto counts = ctx.scratch_counts(ctx.size());
  counts[ctx.me()] = args.input.size() / ctx.element_size();
  co_await allgather_blocks(ctx, counts_as_blocks(ctx, counts));
  co_await allgather_blocks(ctx, resize_ragged(ctx, args.resizable, counts), args.input);
}

}  // namespace gangway::detail::collectives
