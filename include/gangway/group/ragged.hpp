#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gangway {

/// What an uneven collective gives: a list of values from each rank, end to end. Using one again reuses its memory.
template <class T>
struct ragged {
  std::vector<T> values;
  /// Rank r's values lie from `offsets[r]` up to `offsets[r + 1]`.
  std::vector<std::size_t> offsets{0};

  std::size_t size() const { return offsets.size() - 1; }

  std::span<T> operator[](std::size_t rank) { return {values.data() + offsets[rank], count(rank)}; }
  std::span<const T> operator[](std::size_t rank) const { return {values.data() + offsets[rank], count(rank)}; }

  /// How many values each rank gave: the counts with which to send each an answer for every value.
  std::vector<std::size_t> counts() const {
    std::vector<std::size_t> all(size());
    for (std::size_t rank = 0; rank < all.size(); ++rank) all[rank] = count(rank);
    return all;
  }

 private:
  std::size_t count(std::size_t rank) const { return offsets[rank + 1] - offsets[rank]; }
};

}  // namespace gangway
