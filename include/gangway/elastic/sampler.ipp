#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/hash.hpp>
#include <gangway/elastic/sampler.hpp>

namespace gangway {

GANGWAY_INLINE sampler::sampler(std::int64_t count, sampler_options options)
    : seed_{options.seed}, shuffles_{options.shuffle} {
  if (count < 0) detail::fail(errc::invalid_argument, "a sampler needs a count of at least 0, not {}", count);
  positions_ = work_items{count};
  set_epochs(options.epochs);
}

GANGWAY_INLINE void sampler::set_epochs(std::int64_t epochs) {
  if (epochs < 0) detail::fail(errc::invalid_argument, "a sampler needs at least 0 epochs, not {}", epochs);
  epochs_ = epochs;
}

GANGWAY_INLINE std::vector<std::int64_t> sampler::take(const process_group& group, std::int64_t round_size) {
  if (round_size < 1) {
    detail::fail(errc::invalid_argument, "sampler::take needs a round size of at least 1, not {}", round_size);
  }
  std::vector<std::int64_t> items;
  if (done()) return items;
  for (const std::int64_t position : positions_.take(group, round_size)) items.push_back(item_at(position));
  if (positions_.done()) {
    positions_ = work_items{count()};
    ++epoch_;
  }
  return items;
}

// A Feistel network permutes the numbers below a power of 4. Applying it until the result is below the count again
// gives a permutation of the items. A resumed epoch must go on in the same order, so this must never change.
GANGWAY_INLINE std::int64_t sampler::item_at(std::int64_t position) const {
  if (shuffles_ == 0) return position;
  const auto limit = static_cast<std::uint64_t>(count());
  // With halves of fewer bits, some orders of a few items would be much likelier than others.
  const int half_bits = std::max(4, (static_cast<int>(std::bit_width(limit - 1)) + 1) / 2);
  const std::uint64_t half_mask = (std::uint64_t{1} << half_bits) - 1;
  const std::uint64_t key = detail::hash_number(static_cast<std::uint64_t>(epoch_), detail::hash_number(seed_, 0));
  auto item = static_cast<std::uint64_t>(position);
  do {
    std::uint64_t left = item >> half_bits, right = item & half_mask;
    for (std::uint64_t round = 0; round < 6; ++round) {
      left = std::exchange(right, left ^ (detail::hash_number(round << 32 | right, key) & half_mask));
    }
    item = left << half_bits | right;
  } while (item >= limit);
  return static_cast<std::int64_t>(item);
}

}  // namespace gangway
