#pragma once

#include <cstddef>
#include <cstdint>

// What a batch makes of what it finds, while that is still in registers; batch_search.hpp describes `Lanes`. Each kind
// of answer has:
//
//   write(at, found, streaming)   answers one register of IDs
//   can_stream(ids, at)           whether the answers from there on may be written past the cache
//   offsets                       optional: `found` is then each ID plus the offset of its range, and not the range
//   limit                         optional: an ID for which `found` is not below this has no answer

namespace gangway::detail {

inline bool aligned_to_stream(const void* address) { return reinterpret_cast<std::uintptr_t>(address) % 16 == 0; }

struct range_answers {
  std::uint32_t* out;

  bool can_stream(const void* /*ids*/, std::size_t at) const { return aligned_to_stream(out + at); }

  template <class Lanes>
  [[gnu::always_inline]] void write(std::size_t at, const Lanes& ranges, bool streaming) const {
    ranges.store(out + at, streaming);
  }
};

struct sum_answers {
  const std::uint64_t* offsets;
  std::uint64_t* out;

  /// Not over the IDs, which are in the cache already.
  bool can_stream(const void* ids, std::size_t at) const { return out != ids && aligned_to_stream(out + at); }

  template <class Lanes>
  [[gnu::always_inline]] void write(std::size_t at, const Lanes& sums, bool streaming) const {
    sums.store(out + at, streaming);
  }
};

/// The low bits of each sum are a typed ID and the rest its type, so that one load finds both.
struct typed_answers : sum_answers {
  std::uint32_t* types;
  std::uint64_t limit;
  int id_bits;
  std::uint64_t id_mask = (std::uint64_t{1} << id_bits) - 1;

  bool can_stream(const void* ids, std::size_t at) const {
    return sum_answers::can_stream(ids, at) && aligned_to_stream(types + at);
  }

  template <class Lanes>
  [[gnu::always_inline]] void write(std::size_t at, const Lanes& sums, bool streaming) const {
    Lanes typed_id = sums;
    typed_id.keep(id_mask);
    typed_id.store(out + at, streaming);
    Lanes type = sums;
    type.shift_right(id_bits);
    type.store(types + at, streaming);
  }
};

}  // namespace gangway::detail
