#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/lookup/id_range.hpp>
#include <gangway/lookup/range_index.hpp>

namespace gangway::detail {

/// Consecutive global IDs that one member holds, from `offset` on in its slice.
struct holding {
  id_range ids;
  int rank = 0;
  std::uint64_t offset = 0;
};

/// Sorts a round of IDs by the member that holds them, and puts the answers back in the order asked.
class router {
 public:
  router() = default;

  /// `holdings` follow each other from ID 0.
  router(std::span<const holding> holdings, int members, simd kernel) : counts_(members), next_(members) {
    std::vector<std::int64_t> ends;
    for (const auto& [ids, rank, offset] : holdings) {
      if (ids.empty()) continue;
      ends.push_back(ids.end);
      routes_.push_back({offset - static_cast<std::uint64_t>(ids.begin), static_cast<std::size_t>(rank)});
      largest_offset_ = std::max(largest_offset_, offset + static_cast<std::uint64_t>(ids.size() - 1));
    }
    index_ = range_index<std::int64_t>{ends, kernel};
  }

  simd kernel() const { return index_.kernel(); }
  std::uint64_t largest_offset() const { return largest_offset_; }

  /// Turns each ID into an offset in its holder's slice, with rank 0's first. Throws if an ID does not exist.
  template <class Offset>
  void sort(std::span<const std::int64_t> ids, std::vector<Offset>& offsets) {
    slots_.resize(ids.size());
    offsets.resize(ids.size());
    index_.find(ids, slots_);

    std::ranges::fill(counts_, 0);
    for (const std::uint32_t range : slots_) ++counts_[routes_[range].rank];
    std::exclusive_scan(counts_.begin(), counts_.end(), next_.begin(), std::size_t{0});
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const route& to = routes_[slots_[i]];
      const std::size_t slot = next_[to.rank]++;
      offsets[slot] = static_cast<Offset>(static_cast<std::uint64_t>(ids[i]) + to.to_offset);
      slots_[i] = static_cast<std::uint32_t>(slot);
    }
  }

  /// How many of the sorted IDs go to each member.
  std::span<const std::size_t> counts() const { return counts_; }

  /// `answers` are in the order of the offsets.
  template <class Answer, class Result>
  void unsort(const std::vector<Answer>& answers, std::span<Result> results) const {
    for (std::size_t i = 0; i < slots_.size(); ++i) results[i] = answers[slots_[i]];
  }

 private:
  struct route {
    std::uint64_t to_offset;  ///< Added to an ID, modulo 2^64.
    std::size_t rank;
  };

  range_index<std::int64_t> index_;
  std::vector<route> routes_;  ///< For each of its ranges.
  std::uint64_t largest_offset_ = 0;

  std::vector<std::uint32_t> slots_;  ///< For each ID of the round: first its range, then where it was sorted to.
  std::vector<std::size_t> counts_;
  std::vector<std::size_t> next_;
};

}  // namespace gangway::detail
