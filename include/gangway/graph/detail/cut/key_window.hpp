#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <sys/mman.h>

#include <gangway/graph/detail/import/splitmix64.hpp>
#include <gangway/graph/detail/io/input_file.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/detail/prefetch.hpp>

namespace gangway::detail {

/// The distinct keys that one member has met from `begin` on, for as far as they fit its memory.
///
/// A dense window has a bit for each key, and so a fixed end. A sparse one lists its keys, and draws in its end when
/// they are too many. Adding a key twice changes nothing, and a merge that fails leaves the window as it was.
class key_window {
 public:
  key_window(std::uint64_t begin, std::uint64_t end, bool dense, std::uint64_t most_bytes)
      : begin_{begin}, end_{end}, dense_{dense}, most_listed_{std::max<std::uint64_t>(2, most_bytes / 16)} {
    if (!dense) return;
    const auto words = std::min(pieces_in(end - begin, 64), pieces_in(most_bytes, 8));
    end_ = std::min(end, begin + 64 * words);
    words_.reserve(words);
    prefer_huge_pages();
    words_.resize(words);
  }

  std::uint64_t begin() const { return begin_; }
  std::uint64_t end() const { return end_; }
  bool dense() const { return dense_; }

  /// The keys lie within what the window was before the call.
  void add(std::span<const std::uint64_t> keys) {
    if (dense_) return set_bits(keys);
    for (const auto key : keys) {
      if (key < end_) words_.push_back(key);
      if (words_.size() < most_listed_) continue;
      drop_repeats(words_);
      if (words_.size() <= most_listed_ / 2) continue;
      end_ = words_[most_listed_ / 2];
      words_.resize(most_listed_ / 2);
    }
  }

  /// Collective, for windows that begin alike. Gives the earliest end, and has some one member `visit` each key before
  /// it that any member holds. A member gets its keys in ascending order.
  template <class Visit>
  std::uint64_t merge(process_group& group, Visit visit) {
    std::array earliest{end_};
    group.allreduce(earliest, min);
    if (dense_) {
      merge_bits(group, visit);
    } else {
      merge_lists(group, earliest[0], visit);
    }
    return earliest[0];
  }

 private:
  /// Bits are set at random, and with small pages each would miss the TLB as well as the cache.
  void prefer_huge_pages() {
    constexpr std::size_t huge_page = 2 << 20;
    void* start = words_.data();
    std::size_t bytes = words_.capacity() * sizeof(std::uint64_t);
    if (std::align(huge_page, huge_page, start, bytes) == nullptr) return;
    ::madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }

  void set_bits(std::span<const std::uint64_t> keys) {
    const auto locate = [keys, begin = begin_, words = words_.data()](std::size_t i) {
      __builtin_prefetch(words + (keys[i] - begin) / 64, 1);
      return keys[i] - begin;
    };
    read_ahead(keys.size(), locate, [words = words_.data()](std::size_t, std::uint64_t at) {
      words[at / 64] |= std::uint64_t{1} << at % 64;
    });
  }

  template <class Visit>
  void merge_bits(process_group& group, Visit& visit) const {
    const std::uint64_t members = group.size();
    const std::uint64_t block_words = members << 17;
    std::vector<std::size_t> sizes(members);
    std::vector<std::uint64_t> mine;
    for (std::uint64_t first = 0; first < words_.size(); first += block_words) {
      const auto block = std::span{words_}.subspan(first, std::min(block_words, words_.size() - first));
      for (piece part{0, members}; part.index < members; ++part.index) {
        sizes[part.index] = part.end_in(block.size()) - part.begin_in(block.size());
      }
      group.reduce_scatter_uneven(block, sizes, mine, bit_or);
      run_collectively(group, [&] {
        auto key = begin_ + 64 * (first + piece{std::uint64_t(group.rank()), members}.begin_in(block.size()));
        for (auto bits : mine) {
          for (; bits != 0; bits &= bits - 1) visit(key + std::countr_zero(bits));
          key += 64;
        }
      });
    }
  }

  template <class Visit>
  void merge_lists(process_group& group, std::uint64_t end, Visit& visit) {
    drop_repeats(words_);
    const std::span shared{words_.begin(), std::ranges::lower_bound(words_, end)};
    std::vector<std::size_t> sizes(group.size());
    order_by_owner(shared, 0, sizes.size(), sizes);
    ragged<std::uint64_t> mine;
    group.all_to_all_uneven(shared, sizes, mine);
    run_collectively(group, [&] {
      drop_repeats(mine.values);
      for (const auto key : mine.values) visit(key);
    });
  }

  /// Owners go by a hash, so that each gets an even share however the keys cluster.
  static void order_by_owner(std::span<std::uint64_t> keys, std::size_t first, std::size_t end,
                             std::span<std::size_t> sizes) {
    if (end - first == 1) {
      sizes[first] = keys.size();
      return;
    }
    const std::size_t middle = (first + end) / 2;
    const auto is_low = [&](std::uint64_t key) { return scaled_below(sizes.size(), scrambled(key)) < middle; };
    const std::size_t high = std::ranges::partition(keys, is_low).size();
    order_by_owner(keys.first(keys.size() - high), first, middle, sizes);
    order_by_owner(keys.last(high), middle, end, sizes);
  }

  static void drop_repeats(std::vector<std::uint64_t>& keys) {
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
  }

  std::uint64_t begin_;
  std::uint64_t end_;
  bool dense_;
  std::uint64_t most_listed_;         ///< Half the memory, since a merge brings in as many.
  std::vector<std::uint64_t> words_;  ///< The bits, or the keys.
};

}  // namespace gangway::detail
