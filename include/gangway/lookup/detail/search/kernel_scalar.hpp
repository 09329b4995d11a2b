#pragma once

#include <cstddef>
#include <cstdint>

#include <gangway/lookup/detail/search/batch_search.hpp>

namespace gangway::detail {

/// The portable, branchless search kernel, with a single lane. It is also the reference for the vector kernels.
template <class Word>
struct scalar_lanes {
  static constexpr std::size_t size = 1;
  static constexpr std::size_t scanned = 1;
  Word word;

  void load(const Word* words) { word = *words; }
  void fill(Word value) { word = value; }
  template <class Out>
  void store(Out* out, bool /*streaming*/) const {
    *out = static_cast<Out>(word);
  }
  void keep(Word mask) { word &= mask; }
  void add(const scalar_lanes& other) { word += other.word; }
  void shift_right(int bits) { word >>= bits; }
  void gather(const Word* table, const scalar_lanes& index) { word = table[index.word]; }
  void decrement_if_below(const scalar_lanes& id, const scalar_lanes& end) { word -= Word{id.word < end.word}; }
  static Word count_reached(Word /*id*/, const Word* /*ends*/) { return 0; }
  bool all_zero() const { return word == 0; }
};

template <class Word, class Output>
[[gnu::flatten]] std::size_t search_scalar(const search_table<Word>& table, const search_batch<Word, Output>& batch) {
  return batch_search<scalar_lanes<Word>>(table, batch);
}

}  // namespace gangway::detail
