#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include <gangway/lookup/detail/search/search_table.hpp>

// The three ways to find the ranges of a block of IDs, given both as `words` in memory and as `ids` in registers;
// batch_search.hpp describes `Lanes`. Each copies what it needs from the table, or the compiler would reload it after
// every store.

namespace gangway::detail {

template <class Lanes>
concept picks_lanes = requires(Lanes lanes, const std::uint64_t (&at)[Lanes::size]) { lanes.pick(at, at); };

template <class Lanes>
concept chooses_lanes = requires(Lanes lanes) { lanes.replace_if_below(lanes, lanes, lanes); };

/// For few ranges: counts down from the last one for each end that the ID has not reached. No gather.
template <class Word>
struct by_counting {
  static constexpr std::size_t registers = 4;
  const Word* ends;
  std::size_t last;

  explicit by_counting(const search_table<Word>& table) : ends{table.ends.data()}, last{table.ranges - 1} {}

  template <class Lanes>
  [[gnu::always_inline]] void find(const Word* /*words*/, const Lanes (&ids)[registers],
                                   Lanes (&found)[registers]) const {
#pragma GCC unroll 16
    for (Lanes& range : found) range.fill(static_cast<Word>(last));
    for (std::size_t i = 0; i < last; ++i) {
      Lanes end;
      end.fill(ends[i]);
#pragma GCC unroll 16
      for (std::size_t r = 0; r < registers; ++r) found[r].decrement_if_below(ids[r], end);
    }
  }

  /// Selects each ID's offset directly with the same comparisons, which avoids a gather.
  template <chooses_lanes Lanes>
  [[gnu::always_inline]] void find_offsets(const Word* /*words*/, const Lanes (&ids)[registers], const Word* offsets,
                                           Lanes (&found)[registers]) const {
#pragma GCC unroll 16
    for (Lanes& offset : found) offset.fill(offsets[last]);
    for (std::size_t i = last; i-- > 0;) {
      Lanes end, offset;
      end.fill(ends[i]);
      offset.fill(offsets[i]);
#pragma GCC unroll 16
      for (std::size_t r = 0; r < registers; ++r) found[r].replace_if_below(ids[r], end, offset);
    }
  }
};

/// For a direct table: adds the entry of the ID's bucket, and shifts.
template <class Word>
struct by_adding {
  static constexpr std::size_t registers = 4;
  const Word* entries;
  int shift;

  explicit by_adding(const search_table<Word>& table) : entries{table.entries.data()}, shift{table.shift} {}

  template <class Lanes>
  [[gnu::always_inline]] void find(const Word* /*words*/, const Lanes (&ids)[registers],
                                   Lanes (&found)[registers]) const {
#pragma GCC unroll 16
    for (std::size_t r = 0; r < registers; ++r) {
      Lanes bucket = ids[r];
      bucket.shift_right(shift);
      found[r].gather(entries, bucket);
      found[r].add(ids[r]);
      found[r].shift_right(shift);
    }
  }

  /// Also loads each range's offset. Lanes are loaded one by one here, so range numbers stay in scalar registers.
  template <picks_lanes Lanes>
  [[gnu::always_inline]] void find_offsets(const Word* words, const Lanes (& /*ids*/)[registers], const Word* offsets,
                                           Lanes (&found)[registers]) const {
#pragma GCC unroll 16
    for (Lanes& each : found) {
      Word ranges[Lanes::size];
#pragma GCC unroll 16
      for (Word& range : ranges) {
        const Word id = *words++;
        range = (entries[id >> shift] + id) >> shift;
      }
      each.pick(offsets, ranges);
    }
  }
};

/// For other tables: halves the window of the ID's bucket until a few registers hold it, and then compares the ID with
/// all those ends at once. The ends are contiguous, so this needs no gather.
template <class Word>
struct by_scanning {
  /// Each step depends on the loads of the previous one, so more IDs are interleaved to hide the latency.
  static constexpr std::size_t registers = 8;
  const Word* entries;
  const Word* ends;
  int shift;
  std::size_t window;
  bool can_scan;

  explicit by_scanning(const search_table<Word>& table)
      : entries{table.entries.data()},
        ends{table.ends.data()},
        shift{table.shift},
        window{table.window},
        can_scan{table.limit <= std::numeric_limits<Word>::max() / 2} {}

  template <class Lanes>
  [[gnu::always_inline]] void find(const Word* words, const Lanes (& /*ids*/)[registers],
                                   Lanes (&found)[registers]) const {
    static_assert(Lanes::scanned <= most_scanned);
    constexpr std::size_t count = registers * Lanes::size;
    Word at[count];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) at[i] = entries[words[i] >> shift];
    for (std::size_t half = window / 2; half >= (can_scan ? Lanes::scanned : 1); half /= 2) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i) at[i] = static_cast<Word>(halve(ends, at[i], half, words[i]));
    }
    if (can_scan) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i) at[i] += Lanes::count_reached(words[i], ends + at[i]);
    }
#pragma GCC unroll 16
    for (std::size_t r = 0; r < registers; ++r) found[r].load(at + r * Lanes::size);
  }
};

}  // namespace gangway::detail
