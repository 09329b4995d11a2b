#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gangway {

/// The result of an uneven collective: one list of values from each rank, stored contiguously. Passing it to another
/// call reuses its memory.
template <class T>
struct ragged {
  std::vector<T> values;
  /// Rank r's values are those from `offsets[r]` up to `offsets[r + 1]`.
  std::vector<std::size_t> offsets{0};

  std::size_t size() const { return offsets.size() - 1; }

  std::span<T> operator[](std::size_t rank) { return {values.data() + offsets[rank], count(rank)}; }
  std::span<const T> operator[](std::size_t rank) const { return {values.data() + offsets[rank], count(rank)}; }

  /// How many values came from each rank. Pass these as `sizes` to send back one answer for each value.
  std::vector<std::size_t> counts() const {
    std::vector<std::size_t> all(size());
    for (std::size_t rank = 0; rank < all.size(); ++rank) all[rank] = count(rank);
    return all;
  }

 private:
  std::size_t count(std::size_t rank) const { return offsets[rank + 1] - offsets[rank]; }
};

}  // namespace gangway
