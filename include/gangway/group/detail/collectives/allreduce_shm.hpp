#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include <gangway/group/detail/collectives/shm_collectives.hpp>
#include <gangway/group/detail/collectives/staged_exchange.hpp>

namespace gangway::detail::collectives {

/// How many members take part in recursive doubling: the largest power of two in the group's size.
inline int doubling_size(const collective_context& ctx) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(ctx.size())));
}

/// Reduces the payloads of `count` members in the same order as `allreduce_by_doubling`, so that the result is bitwise
/// identical before and after the shared region is mapped. The result is in `room`, unless it is a single payload.
inline const_bytes reduce_payloads(const collective_context& ctx, int first, int count, bytes room) {
  const int folded_member = first + doubling_size(ctx);
  if (count == 1 && folded_member >= ctx.size()) return ctx.region().payload_of(first);
  std::array<std::byte, shared_region::max_payload_size> more_room;
  const int half = count / 2;
  copy_bytes(half == 0 ? ctx.region().payload_of(first) : reduce_payloads(ctx, first, half, room), room.data());
  ctx.combine(room, half == 0 ? ctx.region().payload_of(folded_member)
                              : reduce_payloads(ctx, first + half, half, bytes{more_room}.first(room.size())));
  return room;
}

/// Each member publishes its data as its barrier payload, and reduces all payloads itself.
[[gnu::flatten]] inline task allreduce_shm_small(collective_context ctx, call_arguments args) {
  return exchange_payloads(ctx, args.output, [data = args.output](const collective_context& ctx) {
    if (ctx.size() > 2) return static_cast<void>(reduce_payloads(ctx, 0, doubling_size(ctx), data));
    // A shortcut for two members: on member 0, `data` already holds the first payload.
    if (ctx.me() == 1) copy_bytes(ctx.region().payload_of(0), data.data());
    ctx.combine(data, ctx.region().payload_of(1));
  });
}

/// The part of a large allreduce that fits one staging buffer, with one block for each member to reduce. A barrier
/// separates its three steps.
///
/// Each block is reduced in place in the staging buffer of its owner's successor. A cache line that is read and then
/// written changes cores only once, so this takes half the time of writing the result to the owner's own buffer.
class pipeline_chunk {
 public:
  pipeline_chunk(const collective_context& ctx, bytes data, std::size_t buffer)
      : ctx_{ctx}, data_{as_blocks(ctx, data)}, buffer_{buffer} {}

  void copy_in() const {
    for (int owner = 0; owner < ctx_.size(); ++owner) {
      if (owner != ctx_.me()) copy_bytes(data_[owner], block_of(ctx_.me(), owner).data());
    }
  }

  void reduce_own() const {
    const bytes own = data_[ctx_.me()];
    const bytes result = result_of(ctx_.me());
    for (int steps = 2; steps < ctx_.size(); ++steps) {
      ctx_.combine(result, block_of(ctx_.after(ctx_.me(), steps), ctx_.me()));
    }
    ctx_.combine_into_both(result, own);
  }

  void copy_out() const {
    for (int owner = 0; owner < ctx_.size(); ++owner) {
      if (owner != ctx_.me()) copy_bytes(result_of(owner), data_[owner].data());
    }
  }

 private:
  bytes block_of(int member, int owner) const {
    const bytes block = data_[owner];
    return ctx_.region().staging_buffer(member, buffer_).subspan(block.data() - data_.all.data(), block.size());
  }
  bytes result_of(int owner) const { return block_of(ctx_.after(owner, 1), owner); }

  const collective_context& ctx_;
  blocks<std::byte> data_;
  std::size_t buffer_;
};

/// A pipeline: three chunks are in progress at once, each at a different step, so one barrier serves all three.
inline task allreduce_shm_pipelined(collective_context ctx, call_arguments args) {
  const bytes data = args.output;
  const std::size_t chunk_limit =
      std::min(std::max(cached_slice_size, ctx.element_size()) * ctx.size(), shared_region::staging_buffer_size);
  const std::size_t chunk_size = chunk_limit / ctx.element_size() * ctx.element_size();
  const std::size_t chunks = (data.size() + chunk_size - 1) / chunk_size;
  const std::size_t first_buffer = ctx.region().reserve_buffers(chunks);
  const auto chunk = [&](std::size_t index) {
    const bytes rest = data.subspan(index * chunk_size);
    return pipeline_chunk{ctx, rest.first(std::min(rest.size(), chunk_size)), first_buffer + index};
  };
  for (std::size_t round = 0; round <= chunks; ++round) {
    if (round < chunks) chunk(round).copy_in();
    if (round > 0) chunk(round - 1).reduce_own();
    // Let the engine do other work after about one full staging buffer.
    co_await ctx.barrier(chunks == 1 || (round + 1) % (shared_region::staging_buffer_size / chunk_limit) != 0);
    if (round > 0) chunk(round - 1).copy_out();
  }
  ctx.leave_shm();
}

}  // namespace gangway::detail::collectives
