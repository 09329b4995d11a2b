#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/group/detail/api/call_plan.hpp>
#include <gangway/group/detail/collectives/collective_context.hpp>

namespace gangway::detail {

/// Resizes the result of an uneven collective to `count` elements, in slices with heartbeats between them.
inline bytes resize_result(const collective_context& ctx, const resizable_vector& result, std::size_t count) {
  ctx.in_slices(count, ctx.elements_per_slice(),
                [&](std::size_t first, std::size_t more) { result.grow(result.values, first + more, count); });
  return result.grow(result.values, count, count);
}

/// A buffer divided into one block for each member.
template <class Byte>
struct blocks {
  std::span<Byte> all;
  std::size_t element_size;
  int count;
  /// The block boundaries in elements, one more than there are blocks. If empty, the blocks are as equal as possible.
  std::span<const std::size_t> offsets;
  /// The size of each block in bytes, or 0 if they differ. It saves small calls their divisions.
  std::size_t equal_size = offsets.empty() && all.size() % (element_size * count) == 0 ? all.size() / count : 0;

  std::span<Byte> between(int first, int last) const { return all.subspan(start(first), start(last) - start(first)); }
  std::span<Byte> operator[](int block) const { return between(block, block + 1); }
  blocks<const std::byte> read_only() const { return {all, element_size, count, offsets}; }

 private:
  std::size_t start(int block) const {
    if (equal_size > 0) return equal_size * block;
    return element_size * (offsets.empty() ? all.size() / element_size * block / count : offsets[block]);
  }
};

template <class Byte>
blocks<Byte> as_blocks(const collective_context& ctx, std::span<Byte> all, std::span<const std::size_t> offsets = {}) {
  return {all, ctx.element_size(), ctx.size(), offsets};
}

/// One count for each member, as the uneven collectives exchange before their data.
inline blocks<std::byte> counts_as_blocks(const collective_context& ctx, std::span<std::size_t> counts) {
  return {std::as_writable_bytes(counts), sizeof(std::size_t), ctx.size()};
}

/// Divides the input by the caller's counts, after checking them.
inline blocks<const std::byte> input_blocks_by_counts(const collective_context& ctx, const call_arguments& args) {
  if (std::ssize(args.counts) != ctx.size()) {
    ctx.reject("got {} counts, but needs one for each of the {} members", args.counts.size(), ctx.size());
  }
  const std::size_t elements = args.input.size() / ctx.element_size();
  const auto offsets = ctx.scratch_counts(args.counts.size() + 1);
  offsets[0] = 0;
  for (std::size_t rank = 0; rank < args.counts.size(); ++rank) {
    offsets[rank + 1] = offsets[rank] + std::min(args.counts[rank], elements + 1);
  }
  if (offsets.back() != elements) ctx.reject("the counts do not add up to the input's {} elements", elements);
  return as_blocks(ctx, args.input, offsets);
}

/// Resizes a ragged result for these counts, and returns its blocks.
inline blocks<std::byte> resize_ragged(const collective_context& ctx, const resizable_vector& result,
                                       std::span<const std::size_t> counts) {
  auto& offsets = *result.offsets;
  offsets.assign(counts.size() + 1, 0);
  std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
  return as_blocks(ctx, resize_result(ctx, result, offsets.back()), offsets);
}

}  // namespace gangway::detail
