#pragma once

#include <cstddef>
#include <cstdint>

#include <gangway/lookup/detail/search/search_methods.hpp>
#include <gangway/lookup/detail/search/search_table.hpp>

// The batched range search, written once for all instruction sets. Each set supplies `Lanes`: one register of
// `Lanes::size` unsigned words, with these operations on each lane.
//
//   load(words)  fill(word)  add(other)  shift_right(bits)  keep(mask)
//   store(out, streaming)                    narrows to fit; a streaming store is 16-byte aligned and non-temporal
//   gather(table, index)                     lane = table[index]
//   decrement_if_below(id, end)              lane -= id < end
//   all_zero()
//   pick(table, indexes)                     optional: a gather whose indexes are not in a register
//   replace_if_below(id, end, other)         optional: lane = id < end ? other : lane
//
// `Lanes::count_reached(id, ends)` takes one ID, and counts those of `Lanes::scanned` sorted ends that are not above
// it. `scanned` is a power of two. The last of those ends is always above the ID, and none has its top bit set.
//
// The functions here are forced inline into a kernel, which is compiled for its instruction set. They pass registers
// only by reference, because the ABI for passing a vector by value differs between instruction sets.

namespace gangway::detail {

/// The IDs from `first` up to `last`, and where the results go: one of the types in search_outputs.hpp.
template <class Word, class Output>
struct search_batch {
  const Word* ids;
  std::size_t first;
  std::size_t last;
  Output output;
  bool streaming;
};

/// Prefetches input that the search will soon reach. Prefetching past the end of an array is harmless.
template <std::size_t Count, class T>
[[gnu::always_inline]] inline void prefetch_ahead_of(const T* values) {
  constexpr std::size_t cache_line = 64;
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(values) + 512 * sizeof(T);
#pragma GCC unroll 16
  for (std::size_t byte = 0; byte < Count * sizeof(T); byte += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + byte));
  }
}

template <class Output>
concept adds_offsets = requires(Output output) { output.offsets; };

template <class Lanes, std::size_t Registers, class Word>
[[gnu::always_inline]] inline bool all_below(const Lanes (&block)[Registers], Word limit) {
  Lanes end;
  end.fill(limit);
  Lanes outside;
  outside.fill(Registers);
#pragma GCC unroll 16
  for (const Lanes& each : block) outside.decrement_if_below(each, end);
  return outside.all_zero();
}

/// Computes each ID plus the offset of its range. `ids` holds the same block as `words`, in registers.
template <class Method, class Word, class Lanes, std::size_t Registers>
[[gnu::always_inline]] inline void find_sums(const Method& method, const Word* offsets, const Word* words,
                                             const Lanes (&ids)[Registers], Lanes (&sums)[Registers]) {
  if constexpr (requires { method.find_offsets(words, ids, offsets, sums); }) {
    method.find_offsets(words, ids, offsets, sums);
  } else {
    method.find(words, ids, sums);
#pragma GCC unroll 16
    for (Lanes& each : sums) each.gather(offsets, each);
  }
#pragma GCC unroll 16
  for (std::size_t r = 0; r < Registers; ++r) sums[r].add(ids[r]);
}

template <bool Streaming, class Output, class Lanes, std::size_t Registers>
[[gnu::always_inline]] inline void write_block(const Output& output, std::size_t at, const Lanes (&found)[Registers]) {
#pragma GCC unroll 16
  for (std::size_t r = 0; r < Registers; ++r) output.write(at + r * Lanes::size, found[r], Streaming);
}

template <class Method, class Lanes, class Word, class Output>
[[gnu::always_inline]] inline std::size_t search_blocks(const search_table<Word>& table,
                                                        const search_batch<Word, Output> batch) {
  constexpr std::size_t block_size = Method::registers * Lanes::size;
  const Method method{table};
  const Word limit = table.limit;
  std::size_t at = batch.first;
  for (; batch.last - at >= block_size; at += block_size) {
    prefetch_ahead_of<block_size>(batch.ids + at);
    Lanes ids[Method::registers];
#pragma GCC unroll 16
    for (std::size_t r = 0; r < Method::registers; ++r) ids[r].load(batch.ids + at + r * Lanes::size);
    if (!all_below(ids, limit)) break;

    Lanes found[Method::registers];
    if constexpr (adds_offsets<Output>) {
      find_sums(method, batch.output.offsets, batch.ids + at, ids, found);
    } else {
      method.find(batch.ids + at, ids, found);
    }
    if constexpr (requires { batch.output.limit; }) {
      if (!all_below(found, batch.output.limit)) break;
    }
    batch.streaming ? write_block<true>(batch.output, at, found) : write_block<false>(batch.output, at, found);
  }
  return at;
}

/// Searches block by block, and stops at the first block that is incomplete or holds an invalid ID. Returns the index
/// at which it stopped.
template <class Lanes, class Word, class Output>
[[gnu::always_inline]] inline std::size_t batch_search(const search_table<Word>& table,
                                                       const search_batch<Word, Output>& batch) {
  // A gather costs about as much as two comparisons for each of its lanes, and a scan as six.
  constexpr std::size_t few_if_direct = adds_offsets<Output> && picks_lanes<Lanes> ? 0 : 2;
  if (table.ranges <= (table.direct() ? few_if_direct : 6) * Lanes::size)
    return search_blocks<by_counting<Word>, Lanes>(table, batch);
  if (table.direct()) return search_blocks<by_adding<Word>, Lanes>(table, batch);
  return search_blocks<by_scanning<Word>, Lanes>(table, batch);
}

}  // namespace gangway::detail
