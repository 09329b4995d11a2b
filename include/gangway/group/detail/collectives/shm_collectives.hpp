#pragma once

#include <algorithm>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/broadcast.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>
#include <gangway/group/detail/shm/region_mapping.hpp>

/// What collectives need to run in a group's shared region instead of sending messages.
namespace gangway::detail::collectives {

/// The slow path of `run_in_shm`: waits for this call's turn, and maps the region on first use.
inline task run_in_shm_later(collective_context ctx, call_arguments args, algorithm in_shm, algorithm by_messages) {
  co_await ctx.wait_all();
  if (!ctx.region().mapping_attempted()) co_await map_shared_region(ctx);
  if (!ctx.region().is_mapped()) ctx.leave_shm();
  task rest = (ctx.region().is_mapped() ? in_shm : by_messages)(ctx, args);
  co_await ctx.wait_all();
  if (rest.handle()) co_await rest;
}

/// Runs `in_shm` in this call's turn; it must end the turn with `leave_shm`. If the host refuses the shared memory,
/// runs `by_messages` instead.
inline task run_in_shm(const collective_context& ctx, const call_arguments& args, algorithm in_shm,
                       algorithm by_messages) {
  return ctx.enter_shm() ? in_shm(ctx, args) : run_in_shm_later(ctx, args, in_shm, by_messages);
}

template <class Read>
task read_payloads_later(collective_context ctx, Read read) {
  read(ctx);
  ctx.leave_shm();
  co_return;
}

/// Runs a call that needs a single barrier. If the others arrive at once, it finishes without the cost of a coroutine.
template <class Read>
task exchange_payloads(const collective_context& ctx, const_bytes payload, Read read) {
  ctx.publish_payload(payload);
  if (!ctx.wait_all().await_ready()) return read_payloads_later(ctx, read);
  read(ctx);
  ctx.leave_shm();
  return {};
}

inline task barrier_shm(collective_context ctx, call_arguments /*args*/) {
  return exchange_payloads(ctx, {}, [](const collective_context& /*ctx*/) {});
}

}  // namespace gangway::detail::collectives
