#pragma once

#include <cstddef>
#include <cstdint>

#include <gangway/lookup/detail/search_table.hpp>

// The search for many IDs at once, written once for every instruction set. Each set supplies `Lanes`: one register of
// `Lanes::size` unsigned words, with these operations on each lane.
//
//   load(words)  fill(word)  add(other)  shift_right(bits)
//   store(ranges, streaming)                 narrows to 32 bits; if streaming, is aligned and may bypass the cache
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

/// Asks for memory that the search will soon reach. Past the end of an array that is harmless.
template <std::size_t Count, class T>
[[gnu::always_inline]] inline void prefetch_ahead_of(const T* values) {
  constexpr std::size_t cache_line = 64;
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(values) + 512 * sizeof(T);
#pragma GCC unroll 8
  for (std::size_t byte = 0; byte < Count * sizeof(T); byte += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + byte));
  }
}

template <class Method, class Lanes, class Word>
[[gnu::always_inline]] inline std::size_t search_blocks(const search_table<Word>& table, const Word* ids,
                                                        std::size_t count, std::uint32_t* ranges, bool streaming) {
  constexpr std::size_t block_size = registers_in_flight * Lanes::size;
  Lanes limit;
  limit.fill(table.limit);
  std::size_t done = 0;
  for (; count - done >= block_size; done += block_size) {
    prefetch_ahead_of<block_size>(ids + done);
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
    for (std::size_t r = 0; r < registers_in_flight; ++r) found[r].store(ranges + done + r * Lanes::size, streaming);
  }
  return done;
}

/// From this many IDs on, the first answers would leave the cache before the last are found.
inline constexpr std::size_t least_to_stream = 1 << 21;

/// Answers the IDs block by block, up to the first block that is incomplete or holds an ID out of range. Returns how
/// many it answered.
template <class Lanes, class Word>
[[gnu::always_inline]] inline std::size_t batch_search(const search_table<Word>& table, const Word* ids,
                                                       std::size_t count, std::uint32_t* ranges) {
  const bool streaming = count >= least_to_stream;
  std::size_t done = 0;
  for (; streaming && reinterpret_cast<std::uintptr_t>(ranges + done) % 64 != 0; ++done) {
    if (ids[done] >= table.limit) return done;
    ranges[done] = table.find(ids[done]);
  }
  // A gather costs about as much as two comparisons for each of its lanes.
  if (table.ranges <= (table.direct() ? 2 : 8) * Lanes::size) {
    return done + search_blocks<by_counting, Lanes>(table, ids + done, count - done, ranges + done, streaming);
  }
  return done + search_blocks<by_buckets, Lanes>(table, ids + done, count - done, ranges + done, streaming);
}

}  // namespace gangway::detail
