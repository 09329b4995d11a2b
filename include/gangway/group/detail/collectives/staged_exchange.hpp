#pragma once

#include <algorithm>

#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// The part of every block that one round of a `staged_exchange` moves.
struct block_slice {
  const collective_context& ctx;
  std::size_t first, size;
  std::size_t buffer;

  template <class Byte>
  std::span<Byte> of(std::span<Byte> block) const {
    return block.subspan(first, size);
  }

  /// Where `member` stages its slice of block number `block`.
  bytes staged(int member, int block = 0) const {
    return ctx.region().staging_buffer(member, buffer).subspan(block * size, size);
  }
};

/// A slice of this size stays in a core's private cache. That makes its two copies faster than one fetch.
inline constexpr std::size_t cached_slice_size = 32 << 10;

/// The longest slice of whole `unit`s if a member stages `count` blocks, or 0 if none fits.
inline std::size_t longest_slice(int count, std::size_t unit = 1) {
  return std::min(std::max(cached_slice_size, unit), shared_region::staging_buffer_size / count) / unit * unit;
}

/// Moves blocks that are too large for a barrier payload through the staging buffers. In each round, members `stage` a
/// slice, meet at a barrier, and `collect` what the others have staged.
template <class Stage, class Collect>
task staged_exchange(collective_context ctx, std::size_t block_size, std::size_t slice_size, Stage stage,
                     Collect collect) {
  constexpr std::size_t rounds_between_polls = 8;
  for (std::size_t first = 0, round = 1; first < block_size; first += slice_size, ++round) {
    const block_slice slice{ctx, first, std::min(slice_size, block_size - first), ctx.region().reserve_buffers(1)};
    stage(slice);
    co_await ctx.barrier(round % rounds_between_polls != 0);
    collect(slice);
  }
  ctx.leave_shm();
}

}  // namespace gangway::detail::collectives
