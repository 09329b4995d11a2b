#pragma once

#include <algorithm>
#include <numeric>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/number.hpp>
#include <gangway/graph/detail/formats/original_id_file.hpp>
#include <gangway/graph/original_ids.hpp>

namespace gangway::detail {

/// The first rank below `count` that is not `too_low`, or else the last. It has no branch to mispredict.
template <class TooLow>
std::int64_t first_rank_from(std::int64_t count, TooLow too_low) {
  std::int64_t first = 0;
  for (; count > 1; count -= count / 2) first += too_low(first + count / 2 - 1) ? count / 2 : 0;
  return first;
}

inline void require_room_for_ids(std::size_t ids, std::size_t room) {
  if (ids != room) fail(errc::invalid_argument, "{} IDs need room for as many answers, not {}", ids, room);
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE original_ids::original_ids(const dataset::node_type& type)
    : count_{type.count}, renumbered_{!type.original_ids.empty()}, strings_{renumbered_ && type.string_ids} {
  if (!renumbered_) return;
  detail::read_original_ids(
      type, [&](auto ids) { values_.insert(values_.end(), ids.begin(), ids.end()); },
      [&](std::string_view id) { values_.push_back(std::ssize(text_ += id)); });
  sort(type);
}

GANGWAY_INLINE void original_ids::sort(const dataset::node_type& type) {
  const auto before = [&](std::int64_t left, std::int64_t right) {
    return strings_ ? string_of(left) < string_of(right) : values_[left] < values_[right];
  };
  const auto first_out_of_order = [&] {
    std::int64_t rank = 1;
    while (rank < count_ && before(node_at(rank - 1), node_at(rank))) ++rank;
    return rank;
  };
  if (first_out_of_order() >= count_) return;
  order_.resize(values_.size());
  std::iota(order_.begin(), order_.end(), std::int64_t{0});
  std::ranges::sort(order_, before);
  if (const std::int64_t rank = first_out_of_order(); rank < count_) {
    std::string id;
    append_original(node_at(rank), id);
    detail::fail(errc::bad_input, "{} has the ID {:?} twice", type.original_ids.string(), id);
  }
}

GANGWAY_INLINE void original_ids::to_typed(std::span<const std::int64_t> ids, std::span<std::int64_t> typed) const {
  detail::require_room_for_ids(ids.size(), typed.size());
  for (std::size_t at = 0; at < ids.size(); ++at) typed[at] = strings_ ? find(fmt::to_string(ids[at])) : find(ids[at]);
}

GANGWAY_INLINE void original_ids::to_typed(std::span<const std::string_view> ids, std::span<std::int64_t> typed) const {
  detail::require_room_for_ids(ids.size(), typed.size());
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const auto integer = strings_ ? std::nullopt : detail::parse_whole(ids[at]);
    typed[at] = strings_ ? find(ids[at]) : integer ? find(*integer) : unknown;
  }
}

GANGWAY_INLINE void original_ids::append_original(std::int64_t typed, std::string& text) const {
  if (typed < 0 || typed >= count_) {
    detail::fail(errc::out_of_range, "typed ID {} is out of range: the type has {} nodes", typed, count_);
  }
  if (strings_) {
    text += string_of(typed);
  } else {
    const fmt::format_int digits{renumbered_ ? values_[typed] : typed};
    text.append(digits.data(), digits.size());
  }
}

GANGWAY_INLINE std::string_view original_ids::string_of(std::int64_t typed) const {
  return {text_.data() + (typed == 0 ? 0 : values_[typed - 1]), text_.data() + values_[typed]};
}

GANGWAY_INLINE std::int64_t original_ids::find(std::int64_t id) const {
  if (!renumbered_ || count_ == 0) return id >= 0 && id < count_ ? id : unknown;
  const auto node = node_at(detail::first_rank_from(count_, [&](auto rank) { return values_[node_at(rank)] < id; }));
  return values_[node] == id ? node : unknown;
}

GANGWAY_INLINE std::int64_t original_ids::find(std::string_view id) const {
  if (count_ == 0) return unknown;
  const auto node = node_at(detail::first_rank_from(count_, [&](auto rank) { return string_of(node_at(rank)) < id; }));
  return string_of(node) == id ? node : unknown;
}

}  // namespace gangway
