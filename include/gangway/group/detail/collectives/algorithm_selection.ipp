#pragma once

#include <gangway/group/detail/collectives/algorithm_selection.hpp>
#include <gangway/group/detail/collectives/all_to_all.hpp>
#include <gangway/group/detail/collectives/allgather.hpp>
#include <gangway/group/detail/collectives/allreduce.hpp>
#include <gangway/group/detail/collectives/argument_checks.hpp>
#include <gangway/group/detail/collectives/average.hpp>
#include <gangway/group/detail/collectives/barrier.hpp>
#include <gangway/group/detail/collectives/broadcast.hpp>
#include <gangway/group/detail/collectives/gather.hpp>
#include <gangway/group/detail/collectives/reduce.hpp>
#include <gangway/group/detail/collectives/reduce_scatter.hpp>
#include <gangway/group/detail/collectives/scan.hpp>
#include <gangway/group/detail/collectives/scatter.hpp>

namespace gangway::detail::collectives {

/// A send and a receive have a single step, so they need no coroutine.
[[gnu::flatten]] GANGWAY_INLINE task send(collective_context ctx, call_arguments args) {
  if (args.to != nobody) ctx.send(args.to, args.input);
  return {};
}

[[gnu::flatten]] GANGWAY_INLINE task receive(collective_context ctx, call_arguments args) {
  args.rank == nobody ? ctx.receive_nothing() : ctx.receive(args.rank, args.output);
  return {};
}

[[gnu::flatten]] GANGWAY_INLINE task sendrecv(collective_context ctx, call_arguments args) {
  require_no_overlap(ctx, args.input, args.output);
  // The receive comes first, so that nothing is left to do between the send and the first poll for the answer.
  static_cast<void>(receive(ctx, args));
  return send(ctx, args);
}

GANGWAY_INLINE task probe(collective_context ctx, call_arguments args) {
  args.rank == nobody ? ctx.receive_nothing() : ctx.probe(args.rank);
  return {};
}

GANGWAY_INLINE task try_probe(collective_context ctx, call_arguments args) {
  args.rank == nobody ? ctx.receive_nothing() : ctx.try_probe(args.rank);
  return {};
}

[[gnu::flatten]] GANGWAY_INLINE task barrier(collective_context ctx, call_arguments args) {
  if (!ctx.prefers_shm(false)) return barrier_by_dissemination(ctx, args);
  return run_in_shm(ctx, args, barrier_shm, barrier_by_dissemination);
}

[[gnu::flatten]] GANGWAY_INLINE task broadcast(collective_context ctx, call_arguments args) {
  if (ctx.group().hierarchical()) return broadcast_hierarchical(ctx, args.output, args.rank);
  if (ctx.group().leaders.ranks.size() > 1) return broadcast_across_hosts(ctx, args.output, args.rank);
  if (args.output.size() <= cached_slice_size || !ctx.prefers_shm(false)) return broadcast_on_one_host(ctx, args);
  return run_in_shm(ctx, args, broadcast_shm_staged, broadcast_on_one_host);
}

GANGWAY_INLINE task reduce(collective_context ctx, call_arguments args) {
  const binomial_tree tree{ctx, args.rank};
  const bool would_overwrite = !tree.is_root() && tree.children() > 0;
  return reduce_up_tree(ctx, would_overwrite ? ctx.scratch_copy(args.output) : args.output, args.rank);
}

[[gnu::flatten]] GANGWAY_INLINE task allreduce(collective_context ctx, call_arguments args) {
  const bool large = args.output.size() > shared_region::max_payload_size;
  if ((large && ctx.element_size() * ctx.size() > shared_region::staging_buffer_size) || !ctx.prefers_shm(large)) {
    return allreduce_by_messages(ctx, args);
  }
  if (large) return run_in_shm(ctx, args, allreduce_shm_pipelined, allreduce_by_messages);
  return run_in_shm(ctx, args, allreduce_shm_small, allreduce_by_messages);
}

GANGWAY_INLINE task scan(collective_context ctx, call_arguments args) { return scan_by_doubling(ctx, args.output); }

GANGWAY_INLINE task gather(collective_context ctx, call_arguments args) {
  if (ctx.me() == args.rank) {
    require_blocks(ctx, args.output, args.input);
    require_no_overlap_or_in_place(ctx, args.input, args.output);
  }
  return gather_blocks(ctx, args.input, as_blocks(ctx, args.output), args.rank);
}

GANGWAY_INLINE task gather_uneven(collective_context ctx, call_arguments args) { return gather_with_counts(ctx, args); }

GANGWAY_INLINE task scatter(collective_context ctx, call_arguments args) {
  if (ctx.me() == args.rank) {
    require_blocks(ctx, args.input, args.output);
    require_no_overlap_or_in_place(ctx, args.output, args.input);
  }
  return scatter_blocks(ctx, as_blocks(ctx, args.input), args.output, args.rank);
}

GANGWAY_INLINE task scatter_uneven(collective_context ctx, call_arguments args) {
  return scatter_with_counts(ctx, args);
}

[[gnu::flatten]] GANGWAY_INLINE task allgather(collective_context ctx, call_arguments args) {
  require_blocks(ctx, args.output, args.input);
  require_no_overlap_or_in_place(ctx, args.input, args.output);
  if (!ctx.prefers_shm(false)) return allgather_by_messages(ctx, args);
  if (args.input.size() > shared_region::max_payload_size) {
    return run_in_shm(ctx, args, allgather_shm_staged, allgather_by_messages);
  }
  return run_in_shm(ctx, args, allgather_shm_small, allgather_by_messages);
}

GANGWAY_INLINE task allgather_uneven(collective_context ctx, call_arguments args) {
  return allgather_with_counts(ctx, args);
}

[[gnu::flatten]] GANGWAY_INLINE task all_to_all(collective_context ctx, call_arguments args) {
  require_no_overlap(ctx, args.input, args.output);
  const const_bytes block = as_blocks(ctx, args.input)[0];
  require_blocks(ctx, args.input, block);
  require_blocks(ctx, args.output, block);
  if (!ctx.prefers_shm(false)) return all_to_all_by_messages(ctx, args);
  if (args.input.size() > shared_region::max_payload_size) {
    return run_in_shm(ctx, args, all_to_all_shm_staged, all_to_all_by_messages);
  }
  return run_in_shm(ctx, args, all_to_all_shm_small, all_to_all_by_messages);
}

GANGWAY_INLINE task all_to_all_uneven(collective_context ctx, call_arguments args) {
  return all_to_all_with_counts(ctx, args);
}

[[gnu::flatten]] GANGWAY_INLINE task reduce_scatter(collective_context ctx, call_arguments args) {
  require_blocks(ctx, args.input, args.output);
  if (overlap(args.input, args.output) && args.output.data() != as_blocks(ctx, args.input)[ctx.me()].data()) {
    args.input = ctx.scratch_copy(args.input);
  }
  const bool large = args.input.size() > shared_region::max_payload_size;
  if ((large && longest_slice(ctx.size(), ctx.element_size()) == 0) || !ctx.prefers_shm(large)) {
    return reduce_scatter_by_messages(ctx, args);
  }
  if (large) return run_in_shm(ctx, args, reduce_scatter_shm_staged, reduce_scatter_by_messages);
  return run_in_shm(ctx, args, reduce_scatter_shm_small, reduce_scatter_by_messages);
}

GANGWAY_INLINE task reduce_scatter_uneven(collective_context ctx, call_arguments args) {
  require_no_overlap(ctx, args.input, args.output);
  const auto input = input_blocks_by_counts(ctx, args);
  return reduce_to_own_block(ctx, input, resize_result(ctx, args.resizable, args.counts[ctx.me()]));
}

GANGWAY_INLINE task average(collective_context ctx, call_arguments args) {
  switch (ctx.signature().kind) {
    case call_kind::reduce:
      return sum_and_divide(ctx, args, reduce, ctx.me() == args.rank ? ctx.size() : 0);
    case call_kind::scan:
      return sum_and_divide(ctx, args, scan, ctx.me() + 1);
    case call_kind::reduce_scatter:
      return sum_and_divide(ctx, args, reduce_scatter, ctx.size());
    case call_kind::reduce_scatter_uneven:
      return sum_and_divide(ctx, args, reduce_scatter_by_counts, ctx.size());
    default:
      return sum_and_divide(ctx, args, allreduce, ctx.size());
  }
}

}  // namespace gangway::detail::collectives
