#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/work_items.hpp>

namespace gangway {

GANGWAY_INLINE work_items::work_items(std::int64_t count) : count_{count} {
  if (count < 0) detail::fail(errc::invalid_argument, "work_items needs a count of at least 0, not {}", count);
}

GANGWAY_INLINE work_items::share work_items::take(const process_group& group, std::int64_t round_size) {
  if (round_size < 1) {
    detail::fail(errc::invalid_argument, "work_items::take needs a round size of at least 1, not {}", round_size);
  }
  const std::int64_t first = taken_;
  const std::int64_t round = std::min(round_size, count_ - taken_);
  taken_ += round;
  const auto start_of = [&](std::int64_t rank) {
    return first + rank * (round / group.size()) + std::min(rank, round % group.size());
  };
  return share{start_of(group.rank()), start_of(group.rank() + 1)};
}

}  // namespace gangway
