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

/// Translates between the IDs of a whole graph and those of its types. An ID or type that does not exist is an
/// `errc::out_of_range` that names it. Like `range_index` it needs no library, and threads may share it.
class id_map {
 public:
  /// `ranges[t]` lists the global IDs of type `t`, in the order of its typed IDs. Ranges may be empty and may leave
  /// gaps, but may not overlap.
  explicit id_map(const std::vector<std::vector<id_range>>& ranges = {}, simd kernel = best_simd()) {
    std::vector<piece> pieces;
    for (const auto& of_type : ranges) add_type(of_type, pieces, kernel);
    index_globally(pieces, kernel);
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
    detail::check_room(ids.size(), types.size());
    detail::check_room(ids.size(), typed_ids.size());
    const auto answer_one = [&](std::size_t i) {
      const typed_id found = to_typed(ids[i]);
      types[i] = found.type;
      typed_ids[i] = found.id;
    };
    if (gap() <= UINT64_MAX >> id_bits_) {
      index_.split(ids, id_bits_, tag_of(gap()), types, typed_ids, answer_one);
    } else {  // The IDs are so large that they leave a tag too few bits.
      for (std::size_t i = 0; i < ids.size(); ++i) answer_one(i);
    }
  }

  std::int64_t to_global(std::uint32_t type, std::int64_t id) const {
    const detail::offset_index& index = of_type(type);
    return naming(type, [&] { return index.renumber(id); });
  }

  /// `ids` may be `typed_ids` itself.
  void to_global(std::uint32_t type, std::span<const std::int64_t> typed_ids, std::span<std::int64_t> ids) const {
    detail::check_room(typed_ids.size(), ids.size());
    const detail::offset_index& index = of_type(type);
    naming(type, [&] { index.renumber(typed_ids, ids); });
  }

 private:
  /// One range of global IDs.
  struct piece {
    id_range ids;
    std::uint32_t type;
    std::int64_t first_typed;
  };

  void add_type(const std::vector<id_range>& ranges, std::vector<piece>& pieces, simd kernel) {
    std::vector<std::int64_t> ends;
    std::vector<std::uint64_t> offsets;
    std::int64_t count = 0;
    for (const id_range& range : ranges) {
      if (range.begin < 0 || range.end < range.begin) {
        throw error{errc::invalid_argument, detail::text_of(range) + " is not a range of IDs"};
      }
      if (range.empty()) continue;
      pieces.push_back({range, static_cast<std::uint32_t>(types_.size()), count});
      offsets.push_back(static_cast<std::uint64_t>(range.begin - count));
      size_ = detail::add_count(size_, range.size());
      ends.push_back(count += range.size());
    }
    types_.emplace_back(ends, std::move(offsets), kernel);
  }

  void index_globally(std::vector<piece>& pieces, simd kernel) {
    std::ranges::sort(pieces, {}, [](const piece& each) { return each.ids.begin; });
    if (!pieces.empty()) id_bits_ = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(pieces.back().ids.end)));
    std::vector<std::int64_t> ends;
    std::vector<std::uint64_t> offsets;
    const auto add = [&](const piece& next) {
      ends.push_back(next.ids.end);
      offsets.push_back(tag_of(next.type) + static_cast<std::uint64_t>(next.first_typed - next.ids.begin));
      type_of_range_.push_back(next.type);
    };
    id_range previous;
    for (const piece& next : pieces) {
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

  /// Stands for the type of the IDs that have none.
  std::uint32_t gap() const { return static_cast<std::uint32_t>(types_.size()); }

  /// A type, in the bits that no ID uses.
  std::uint64_t tag_of(std::uint32_t type) const { return std::uint64_t{type} << id_bits_; }

  [[noreturn, gnu::cold, gnu::noinline]] static void fail_in_gap(std::int64_t id) {
    throw error{errc::out_of_range, "ID " + std::to_string(id) + " lies in a gap between the ranges of the types"};
  }

  const detail::offset_index& of_type(std::uint32_t type) const {
    if (type >= types_.size()) detail::fail_out_of_range("type", type, types_.size());
    return types_[type];
  }

  /// A typed ID means little without its type, so adds that to the search's error.
  template <class Search>
  static std::invoke_result_t<Search> naming(std::uint32_t type, Search search) {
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
