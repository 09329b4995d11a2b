#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace gangway::detail {

/// The most ends that a kernel reads at once, however small the window.
inline constexpr std::size_t most_scanned = 16;

/// A branchless binary search step over `2 * half` ranges from `first`. Returns the start of the half with `id`.
template <class Word>
[[gnu::always_inline]] inline std::size_t halve(const Word* ends, std::size_t first, std::size_t half, Word id) {
  const std::size_t middle = first + half;
  std::size_t in_first_half = -std::size_t{id < ends[middle - 1]};
  // Hide the mask, or clang turns it into a branch that is mispredicted half the time.
  asm("" : "+r"(in_first_half));
  return middle - (half & in_first_half);
}

/// The ends of some ranges, prepared for searching. `Word` is unsigned.
///
/// The IDs are divided into equal *buckets* by their top bits, and each bucket has an entry that starts the search
/// close to the answer. What the entry holds depends on how many ends fall in the fullest bucket:
///
/// - At most one: the table is *direct*, and the range is `(entry + id) >> shift`. The entry is the bucket's first
///   range in the top bits, plus just enough in the low bits to carry into them when the ID reaches that one end,
///   minus the bucket's first ID.
/// - More: the entry is the first of `window` ranges among which the answer lies, and a search of those does the rest.
template <class Word>
struct search_table {
  std::vector<Word> ends;     ///< Padded with `limit`, so that no window or scan runs off the end.
  std::vector<Word> entries;  ///< One for each bucket.
  std::size_t ranges = 0;
  Word limit = 0;   ///< The first ID that is in no range.
  Word window = 0;  ///< A power of two; 0 if the table is direct.
  int shift = 0;    ///< An ID's bucket is `id >> shift`.

  search_table() = default;

  /// `sorted_ends` must not decrease.
  explicit search_table(std::vector<Word> sorted_ends)
      : ends{std::move(sorted_ends)}, ranges{ends.size()}, limit{ends.empty() ? Word{0} : ends.back()} {
    if (limit == 0) return;
    choose_buckets();
    fill_entries();
  }

  bool direct() const { return window == 0; }

  /// `id` must be below `limit`.
  std::uint32_t find(Word id) const {
    const Word entry = entries[id >> shift];
    if (direct()) return static_cast<std::uint32_t>((entry + id) >> shift);
    std::size_t at = entry;
    for (std::size_t half = window / 2; half > 0; half /= 2) at = halve(ends.data(), at, half, id);
    return static_cast<std::uint32_t>(at);
  }

 private:
  static constexpr int word_bits = std::numeric_limits<Word>::digits;

  /// To keep the table small, takes the largest buckets that need no more search steps than the smallest allowed.
  void choose_buckets() {
    const std::size_t most_buckets = std::clamp<std::size_t>(8 * ranges, 1 << 11, 1 << 24);
    while (((limit - 1) >> shift) >= most_buckets) ++shift;
    window = window_for(shift);
    while (shift + 1 < word_bits && ((limit - 1) >> shift) > 0 && window_for(shift + 1) == window) ++shift;

    const bool range_fits_top_bits = ranges - 1 <= std::numeric_limits<Word>::max() >> shift;
    if (window == 2 && range_fits_top_bits) window = 0;
    if (!direct()) ends.insert(ends.end(), std::max<std::size_t>(window, most_scanned), limit);
  }

  /// The window size: enough for the most ranges that any bucket of `1 << bits` IDs spans, empty ones included.
  Word window_for(int bits) const {
    std::size_t most = 1;
    std::size_t ends_in_bucket = 0;
    Word bucket = 0;
    for (const Word end : ends) {
      const bool splits_a_bucket = end < limit && (end >> bits << bits) != end;
      if (!splits_a_bucket) continue;
      ends_in_bucket = (end >> bits) == bucket ? ends_in_bucket + 1 : 1;
      bucket = end >> bits;
      most = std::max(most, ends_in_bucket);
    }
    return static_cast<Word>(std::bit_ceil(most + 1));
  }

  void fill_entries() {
    const Word bucket_size = Word{1} << shift;
    entries.resize(static_cast<std::size_t>((limit - 1) >> shift) + 1);
    Word range = 0;
    Word first_id = 0;
    for (Word& entry : entries) {
      while (ends[range] <= first_id) ++range;
      if (direct()) {
        const Word carry = bucket_size - std::min<Word>(ends[range] - first_id, bucket_size);
        entry = (range << shift) + carry - first_id;
      } else {
        entry = range;
      }
      first_id += bucket_size;
    }
  }
};

}  // namespace gangway::detail
