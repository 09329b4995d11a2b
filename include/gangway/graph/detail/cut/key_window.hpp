#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <sys/mman.h>

#include <gangway/core/detail/prefetch.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>
#include <gangway/graph/detail/io/even_split.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// The set of halo keys that one member has seen in [`begin`, `end`), a range that is sized to fit a memory budget.
///
/// A dense window is a bitmap, with a fixed end. A sparse window is a list of keys, and lowers its end when the list
/// grows too long. Adding a key is idempotent, and a failed merge leaves the set unchanged.
class key_window {
 public:
  key_window(std::uint64_t begin, std::uint64_t end, bool dense, std::uint64_t max_bytes)
      : begin_{begin}, end_{end}, dense_{dense}, max_listed_{std::max<std::uint64_t>(2, max_bytes / 16)} {
    if (!dense) return;
    const auto words = std::min(count_splits(end - begin, 64), count_splits(max_bytes, 8));
    end_ = std::min(end, begin + 64 * words);
    words_.reserve(words);
    prefer_huge_pages();
    words_.resize(words);
  }

  std::uint64_t begin() const { return begin_; }
  std::uint64_t end() const { return end_; }
  bool dense() const { return dense_; }

  /// The keys must lie in [`begin()`, `end()`) as of the start of the call.
  void add(std::span<const std::uint64_t> keys) {
    if (dense_) return set_bits(keys);
    for (const auto key : keys) {
      if (key < end_) words_.push_back(key);
      if (words_.size() < max_listed_) continue;
      sort_and_deduplicate(words_);
      if (words_.size() <= max_listed_ / 2) continue;
      end_ = words_[max_listed_ / 2];
      words_.resize(max_listed_ / 2);
    }
  }

  /// Collective, over windows with the same `begin`. Returns the smallest `end`. Each key below it that any member
  /// holds is passed to `visit` on exactly one member, in ascending order there.
  template <class Visit>
  std::uint64_t merge(process_group& group, Visit visit) {
    std::array common_end{end_};
    group.allreduce(common_end, min);
    if (dense_) {
      merge_bits(group, visit);
    } else {
      merge_lists(group, common_end[0], visit);
    }
    return common_end[0];
  }

 private:
  /// Bits are set at random addresses, so with small pages each write would miss the TLB as well as the cache.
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
      for (even_split part{0, members}; part.index < members; ++part.index) {
        sizes[part.index] = part.end_in(block.size()) - part.begin_in(block.size());
      }
      group.reduce_scatter_uneven(block, sizes, mine, bit_or);
      run_collectively(group, [&] {
        auto key = begin_ + 64 * (first + even_split{std::uint64_t(group.rank()), members}.begin_in(block.size()));
        for (auto bits : mine) {
          for (; bits != 0; bits &= bits - 1) visit(key + std::countr_zero(bits));
          key += 64;
        }
      });
    }
  }

  template <class Visit>
  void merge_lists(process_group& group, std::uint64_t end, Visit& visit) {
    sort_and_deduplicate(words_);
    const std::span shared{words_.begin(), std::ranges::lower_bound(words_, end)};
    std::vector<std::size_t> sizes(group.size());
    order_by_owner(shared, 0, sizes.size(), sizes);
    ragged<std::uint64_t> mine;
    group.all_to_all_uneven(shared, sizes, mine);
    run_collectively(group, [&] {
      sort_and_deduplicate(mine.values);
      for (const auto key : mine.values) visit(key);
    });
  }

  /// Groups the keys by the member that will visit them. That is chosen by a hash, which balances clustered keys.
  static void order_by_owner(std::span<std::uint64_t> keys, std::size_t first, std::size_t end,
                             std::span<std::size_t> sizes) {
    if (end - first == 1) {
      sizes[first] = keys.size();
      return;
    }
    const std::size_t middle = (first + end) / 2;
    const auto is_low = [&](std::uint64_t key) { return scale_to_range(sizes.size(), splitmix64(key)) < middle; };
    const std::size_t high = std::ranges::partition(keys, is_low).size();
    order_by_owner(keys.first(keys.size() - high), first, middle, sizes);
    order_by_owner(keys.last(high), middle, end, sizes);
  }

  static void sort_and_deduplicate(std::vector<std::uint64_t>& keys) {
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
  }

  std::uint64_t begin_;
  std::uint64_t end_;
  bool dense_;
  std::uint64_t max_listed_;          ///< Half the budget, since a merge receives as many keys again.
  std::vector<std::uint64_t> words_;  ///< The bitmap if dense, else the keys.
};

}  // namespace gangway::detail
