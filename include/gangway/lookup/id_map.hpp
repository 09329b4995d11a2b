#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gangway/core/error.hpp>
#include <gangway/lookup/detail/checks.hpp>
#include <gangway/lookup/detail/search/offset_index.hpp>
#include <gangway/lookup/id_range.hpp>
#include <gangway/lookup/range_index.hpp>

namespace gangway {

/// An ID counted from 0 within its type.
struct typed_id {
  std::uint32_t type = 0;
  std::int64_t id = 0;

  friend bool operator==(const typed_id&, const typed_id&) = default;
};

/// Translates between a graph's global IDs and its per-type IDs. An ID or type that does not exist throws an
/// `errc::out_of_range` that names it. Like `range_index` it needs no library, and threads may share it.
class id_map {
 public:
  /// `ranges[t]` lists the global IDs of type `t`, in the order of its typed IDs. Ranges may be empty and may leave
  /// gaps, but may not overlap.
  explicit id_map(const std::vector<std::vector<id_range>>& ranges = {}, simd kernel = best_simd()) {
    std::vector<typed_range> typed_ranges;
    for (const auto& of_type : ranges) add_type(of_type, typed_ranges, kernel);
    index_globally(typed_ranges, kernel);
  }

  /// The types laid end to end, as in a graph that is not yet partitioned.
  static id_map from_counts(std::span<const std::int64_t> counts) {
    std::vector<std::vector<id_range>> ranges;
    for (const id_range& range : id_ranges(counts)) ranges.push_back({range});
    return id_map{ranges};
  }

  std::size_t types() const { return types_.size(); }

  /// The number of IDs, of all types or of one.
  std::int64_t size() const { return size_; }
  std::int64_t size(std::uint32_t type) const { return of_type(type).ranges().limit(); }

  typed_id to_typed(std::int64_t id) const {
    const std::uint32_t range = index_.ranges().find(id);
    const std::uint32_t type = type_of_range_[range];
    if (type == gap()) fail_in_gap(id);
    return {type, static_cast<std::int64_t>(static_cast<std::uint64_t>(index_.renumber(id, range)) - tag_of(type))};
  }

  /// `typed_ids` may be `ids` itself.
  void to_typed(std::span<const std::int64_t> ids, std::span<std::uint32_t> types,
                std::span<std::int64_t> typed_ids) const {
    detail::check_output_size(ids.size(), types.size());
    detail::check_output_size(ids.size(), typed_ids.size());
    const auto find_one = [&](std::size_t i) {
      const typed_id found = to_typed(ids[i]);
      types[i] = found.type;
      typed_ids[i] = found.id;
    };
    if (gap() <= UINT64_MAX >> id_bits_) {
      index_.split(ids, id_bits_, tag_of(gap()), types, typed_ids, find_one);
    } else {  // The IDs are so large that too few bits are left for the type tag.
      for (std::size_t i = 0; i < ids.size(); ++i) find_one(i);
    }
  }

  std::int64_t to_global(std::uint32_t type, std::int64_t id) const {
    const detail::offset_index& index = of_type(type);
    return with_type_in_errors(type, [&] { return index.renumber(id); });
  }

  /// `ids` may be `typed_ids` itself.
  void to_global(std::uint32_t type, std::span<const std::int64_t> typed_ids, std::span<std::int64_t> ids) const {
    detail::check_output_size(typed_ids.size(), ids.size());
    const detail::offset_index& index = of_type(type);
    with_type_in_errors(type, [&] { index.renumber(typed_ids, ids); });
  }

 private:
  /// One range of global IDs, with its type and its first typed ID.
  struct typed_range {
    id_range ids;
    std::uint32_t type;
    std::int64_t first_typed;
  };

  void add_type(const std::vector<id_range>& ranges, std::vector<typed_range>& typed_ranges, simd kernel) {
    std::vector<std::int64_t> ends;
    std::vector<std::uint64_t> offsets;
    std::int64_t count = 0;
    for (const id_range& range : ranges) {
      if (range.begin < 0 || range.end < range.begin) {
        throw error{errc::invalid_argument,
                    detail::text_of(range) + " is not a valid ID range: it needs 0 <= begin <= end"};
      }
      if (range.empty()) continue;
      typed_ranges.push_back({range, static_cast<std::uint32_t>(types_.size()), count});
      offsets.push_back(static_cast<std::uint64_t>(range.begin - count));
      size_ = detail::add_count(size_, range.size());
      ends.push_back(count += range.size());
    }
    types_.emplace_back(ends, std::move(offsets), kernel);
  }

  void index_globally(std::vector<typed_range>& typed_ranges, simd kernel) {
    std::ranges::sort(typed_ranges, {}, [](const typed_range& each) { return each.ids.begin; });
    if (!typed_ranges.empty())
      id_bits_ = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(typed_ranges.back().ids.end)));
    std::vector<std::int64_t> ends;
    std::vector<std::uint64_t> offsets;
    const auto add = [&](const typed_range& next) {
      ends.push_back(next.ids.end);
      offsets.push_back(tag_of(next.type) + static_cast<std::uint64_t>(next.first_typed - next.ids.begin));
      type_of_range_.push_back(next.type);
    };
    id_range previous;
    for (const typed_range& next : typed_ranges) {
      if (next.ids.begin < previous.end) {
        throw error{errc::invalid_argument,
                    "the ID ranges " + detail::text_of(previous) + " and " + detail::text_of(next.ids) + " overlap"};
      }
      if (next.ids.begin > previous.end) add({{previous.end, next.ids.begin}, gap(), 0});
      add(next);
      previous = next.ids;
    }
    index_ = {ends, std::move(offsets), kernel};
  }

  /// The pseudo-type of IDs that lie in a gap between ranges.
  std::uint32_t gap() const { return static_cast<std::uint32_t>(types_.size()); }

  /// A type, shifted into the high bits that no ID uses.
  std::uint64_t tag_of(std::uint32_t type) const { return std::uint64_t{type} << id_bits_; }

  [[noreturn, gnu::cold, gnu::noinline]] static void fail_in_gap(std::int64_t id) {
    throw error{errc::out_of_range, "ID " + std::to_string(id) + " lies in a gap between the ranges of the types"};
  }

  const detail::offset_index& of_type(std::uint32_t type) const {
    if (type >= types_.size()) detail::fail_out_of_range("type", type, types_.size());
    return types_[type];
  }

  /// Runs `search`, and adds the type to any error that it throws.
  template <class Search>
  static std::invoke_result_t<Search> with_type_in_errors(std::uint32_t type, Search search) {
    try {
      return search();
    } catch (const error& failure) {
      throw error{failure.code(), failure.what() + (" of type " + std::to_string(type))};
    }
  }

  detail::offset_index index_;                ///< From a global ID to its typed ID plus its type's tag.
  std::vector<std::uint32_t> type_of_range_;  ///< For each range of that index.
  std::vector<detail::offset_index> types_;   ///< From a typed ID to its global ID.
  int id_bits_ = 0;
  std::int64_t size_ = 0;
};

}  // namespace gangway
