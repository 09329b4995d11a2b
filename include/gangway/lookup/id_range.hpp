#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/error.hpp>

namespace gangway {

/// The IDs from `begin` up to, and not including, `end`.
struct id_range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool empty() const { return end == begin; }
  bool contains(std::int64_t id) const { return begin <= id && id < end; }

  friend bool operator==(const id_range&, const id_range&) = default;
};

namespace detail {

inline std::string text_of(const id_range& range) {
  return "[" + std::to_string(range.begin) + ", " + std::to_string(range.end) + ")";
}

inline std::int64_t add_count(std::int64_t total, std::int64_t count) {
  if (count < 0) throw error{errc::invalid_argument, "a count of " + std::to_string(count) + " IDs is negative"};
  if (count > INT64_MAX - total) throw error{errc::invalid_argument, "the counts add up to more than 2^63 - 1 IDs"};
  return total + count;
}

}  // namespace detail

/// The global IDs of each type, when types of these sizes are laid end to end from 0.
inline std::vector<id_range> id_ranges(std::span<const std::int64_t> counts) {
  std::vector<id_range> ranges;
  ranges.reserve(counts.size());
  id_range last;
  for (const std::int64_t count : counts) {
    last = {last.end, detail::add_count(last.end, count)};
    ranges.push_back(last);
  }
  return ranges;
}

}  // namespace gangway
