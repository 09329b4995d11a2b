#pragma once

#include <cstddef>
#include <cstdint>

// The outputs of a batched search, which turn its results into final values while they are still in registers.
// batch_search.hpp describes `Lanes`. Each output has:
//
//   write(at, found, streaming)   stores the results for one register of IDs
//   can_stream(ids, at)           whether non-temporal stores may be used from index `at` on
//   offsets                       optional: `found` is then each ID plus the offset of its range, and not the range
//   limit                         optional: an ID is invalid unless `found` is below this

namespace gangway::detail {

inline bool aligned_to_stream(const void* address) { return reinterpret_cast<std::uintptr_t>(address) % 16 == 0; }

struct range_output {
  std::uint32_t* out;

  bool can_stream(const void* /*ids*/, std::size_t at) const { return aligned_to_stream(out + at); }

  template <class Lanes>
  [[gnu::always_inline]] void write(std::size_t at, const Lanes& ranges, bool streaming) const {
    ranges.store(out + at, streaming);
  }
};

struct sum_output {
  const std::uint64_t* offsets;
  std::uint64_t* out;

  /// False when writing in place, because the IDs are already in the cache.
  bool can_stream(const void* ids, std::size_t at) const { return out != ids && aligned_to_stream(out + at); }

  template <class Lanes>
  [[gnu::always_inline]] void write(std::size_t at, const Lanes& sums, bool streaming) const {
    sums.store(out + at, streaming);
  }
};

/// The low bits of each sum are a typed ID and the rest its type, so that one load finds both.
struct typed_output : sum_output {
  std::uint32_t* types;
  std::uint64_t limit;
  int id_bits;
  std::uint64_t id_mask = (std::uint64_t{1} << id_bits) - 1;

  bool can_stream(const void* ids, std::size_t at) const {
    return sum_output::can_stream(ids, at) && aligned_to_stream(types + at);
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
