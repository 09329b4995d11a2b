#pragma once

#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/group/detail/api/call_plan.hpp>
#include <gangway/group/detail/collectives/context.hpp>

namespace gangway::detail {

/// Resizes the result of an uneven collective to `count` elements, in slices with heartbeats between them.
inline bytes resize_result(const team& crew, const growable& result, std::size_t count) {
  crew.in_slices(count, crew.elements_a_slice(),
                 [&](std::size_t first, std::size_t more) { result.grow(result.values, first + more, count); });
  return result.grow(result.values, count, count);
}

/// A buffer cut into one block for each member.
template <class Byte>
struct blocks {
  std::span<Byte> all;
  std::size_t element_size;
  int count;
  /// In elements, one more than there are blocks. Without them, the blocks are as even as they can be.
  std::span<const std::size_t> offsets;
  /// In bytes, or 0 if the blocks differ. It spares small calls their divisions.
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
blocks<Byte> cut_up(const team& crew, std::span<Byte> all, std::span<const std::size_t> offsets = {}) {
  return {all, crew.element_size(), crew.size(), offsets};
}

/// One count for each member, as the uneven collectives exchange before their data.
inline blocks<std::byte> cut_counts(const team& crew, std::span<std::size_t> counts) {
  return {std::as_writable_bytes(counts), sizeof(std::size_t), crew.size()};
}

/// Cuts up the input by the caller's counts.
inline blocks<const std::byte> cut_by_counts(const team& crew, const arguments& given) {
  if (std::ssize(given.counts) != crew.size())
    crew.refuse("{} counts for {} members", given.counts.size(), crew.size());
  const std::size_t elements = given.input.size() / crew.element_size();
  const auto offsets = crew.scratch_counts(given.counts.size() + 1);
  offsets[0] = 0;
  for (std::size_t rank = 0; rank < given.counts.size(); ++rank) {
    offsets[rank + 1] = offsets[rank] + std::min(given.counts[rank], elements + 1);
  }
  if (offsets.back() != elements) crew.refuse("the counts do not add up to the input's {} elements", elements);
  return cut_up(crew, given.input, offsets);
}

/// Sizes a ragged result for these counts.
inline blocks<std::byte> grow_to(const team& crew, const growable& result, std::span<const std::size_t> counts) {
  auto& offsets = *result.offsets;
  offsets.assign(counts.size() + 1, 0);
  std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
  return cut_up(crew, resize_result(crew, result, offsets.back()), offsets);
}

/// `whole` must hold a block the size of `part` for each member.
inline void require_blocks(const team& crew, const_bytes whole, const_bytes part) {
  if (whole.size() == part.size() * crew.size()) return;
  const std::size_t each = part.size() / crew.element_size();
  crew.refuse("{} members with {} elements each make {}, not {}", crew.size(), each, each * crew.size(),
              whole.size() / crew.element_size());
}

inline void require_apart(const team& crew, const_bytes input, const_bytes output) {
  const std::less<> before;
  if (!input.empty() && !output.empty() && before(input.data(), output.data() + output.size()) &&
      before(output.data(), input.data() + input.size())) {
    crew.refuse("the input and the output overlap");
  }
}

/// The input may be this member's own block of the output, but no other part of it.
inline void require_apart_or_own(const team& crew, const_bytes part, const_bytes whole) {
  if (part.data() != cut_up(crew, whole)[crew.me()].data()) require_apart(crew, part, whole);
}

}  // namespace gangway::detail
