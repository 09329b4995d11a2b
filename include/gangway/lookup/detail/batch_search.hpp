#pragma once

#include <cstddef>
#include <cstdint>

#include <gangway/lookup/detail/search_table.hpp>

// The search for many IDs at once, written once for every instruction set. Each set supplies `Lanes`: one register of
// `Lanes::size` unsigned words, with these operations on each lane.
//
//   load(words)  fill(word)  store(ranges)   store narrows to 32 bits
//   add(other)  shift_right(bits)
//   gather(table, index)                     lane = table[index]
//   decrement_if_below(id, end)              lane -= id < end
//   add_if_reached(id, end, step)            lane += id >= end ? step : 0
//   all_zero()
//
// The functions here are forced inline into a kernel, which is compiled for its instruction set. They pass registers
// only by reference, since code compiled for different sets disagrees on how to pass one by value.

namespace gangway::detail {

/// Registers of IDs searched side by side, so that each one's loads hide the others' latency.
inline constexpr std::size_t registers_in_flight = 4;

template <class Lanes>
using lane_block = Lanes[registers_in_flight];

/// For few ranges: counts down from the last one for each end that the ID has not reached. No gather.
struct by_counting {
  template <class Lanes, class Word>
  [[gnu::always_inline]] static void find(const search_table<Word>& table, const lane_block<Lanes>& ids,
                                          lane_block<Lanes>& found) {
    const std::size_t last = table.ranges - 1;
#pragma GCC unroll 8
    for (Lanes& range : found) range.fill(static_cast<Word>(last));
    for (std::size_t i = 0; i < last; ++i) {
      Lanes end;
      end.fill(table.ends[i]);
#pragma GCC unroll 8
      for (std::size_t r = 0; r < registers_in_flight; ++r) found[r].decrement_if_below(ids[r], end);
    }
  }
};

/// Starts from the entry of the ID's bucket, as `search_table::find` does.
struct by_buckets {
  template <class Lanes, class Word>
  [[gnu::always_inline]] static void find(const search_table<Word>& table, const lane_block<Lanes>& ids,
                                          lane_block<Lanes>& found) {
#pragma GCC unroll 8
    for (std::size_t r = 0; r < registers_in_flight; ++r) {
      Lanes bucket = ids[r];
      bucket.shift_right(table.shift);
      found[r].gather(table.entries.data(), bucket);
    }
    if (table.direct()) {
#pragma GCC unroll 8
      for (std::size_t r = 0; r < registers_in_flight; ++r) {
        found[r].add(ids[r]);
        found[r].shift_right(table.shift);
      }
    }
    for (Word half = table.window / 2; half > 0; half /= 2) {
#pragma GCC unroll 8
      for (std::size_t r = 0; r < registers_in_flight; ++r) {
        Lanes end;
        end.gather(table.ends.data() + half - 1, found[r]);
        found[r].add_if_reached(ids[r], end, half);
      }
    }
  }
};

template <class Method, class Lanes, class Word>
[[gnu::always_inline]] inline std::size_t search_blocks(const search_table<Word>& table, const Word* ids,
                                                        std::size_t count, std::uint32_t* ranges) {
  constexpr std::size_t block_size = registers_in_flight * Lanes::size;
  Lanes limit;
  limit.fill(table.limit);
  std::size_t done = 0;
  for (; count - done >= block_size; done += block_size) {
    lane_block<Lanes> block;
    Lanes outside;
    outside.fill(registers_in_flight);
#pragma GCC unroll 8
    for (std::size_t r = 0; r < registers_in_flight; ++r) {
      block[r].load(ids + done + r * Lanes::size);
      outside.decrement_if_below(block[r], limit);
    }
    if (!outside.all_zero()) break;

    lane_block<Lanes> found;
    Method::find(table, block, found);
#pragma GCC unroll 8
    for (std::size_t r = 0; r < registers_in_flight; ++r) found[r].store(ranges + done + r * Lanes::size);
  }
  return done;
}

/// Answers the IDs block by block, up to the first block that is incomplete or holds an ID out of range. Returns how
/// many it answered.
template <class Lanes, class Word>
[[gnu::always_inline]] inline std::size_t batch_search(const search_table<Word>& table, const Word* ids,
                                                       std::size_t count, std::uint32_t* ranges) {
  // A gather costs about as much as two comparisons for each of its lanes.
  const std::size_t most_to_count = (table.direct() ? 2 : 8) * Lanes::size;
  if (table.ranges <= most_to_count) return search_blocks<by_counting, Lanes>(table, ids, count, ranges);
  return search_blocks<by_buckets, Lanes>(table, ids, count, ranges);
}

}  // namespace gangway::detail
