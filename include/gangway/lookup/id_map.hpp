#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gangway/core/error.hpp>
#include <gangway/lookup/detail/checks.hpp>
#include <gangway/lookup/detail/for_each_range.hpp>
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
  explicit id_map(const std::vector<std::vector<id_range>>& ranges = {}) {
    std::vector<piece> pieces;
    for (const auto& of_type : ranges) add_type(of_type, pieces);
    index_globally(pieces);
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
  std::int64_t size(std::uint32_t type) const { return of_type(type).index.limit(); }

  typed_id to_typed(std::int64_t id) const { return translate(id, index_.find(id)); }

  /// `typed_ids` may be `ids` itself.
  void to_typed(std::span<const std::int64_t> ids, std::span<std::uint32_t> types,
                std::span<std::int64_t> typed_ids) const {
    detail::check_room(ids.size(), types.size());
    detail::check_room(ids.size(), typed_ids.size());
    detail::for_each_range(index_, ids, [&](std::size_t i, std::uint32_t range) {
      const typed_id found = translate(ids[i], range);
      types[i] = found.type;
      typed_ids[i] = found.id;
    });
  }

  std::int64_t to_global(std::uint32_t type, std::int64_t id) const {
    const type_table& table = of_type(type);
    return naming(type, [&] { return id + table.to_global[table.index.find(id)]; });
  }

  /// `ids` may be `typed_ids` itself.
  void to_global(std::uint32_t type, std::span<const std::int64_t> typed_ids, std::span<std::int64_t> ids) const {
    detail::check_room(typed_ids.size(), ids.size());
    const type_table& table = of_type(type);
    naming(type, [&] {
      detail::for_each_range(table.index, typed_ids, [&](std::size_t i, std::uint32_t range) {
        ids[i] = typed_ids[i] + table.to_global[range];
      });
    });
  }

 private:
  static constexpr std::uint32_t gap = UINT32_MAX;

  /// What holds for one range of global IDs.
  struct origin {
    std::uint32_t type;     ///< Or `gap`.
    std::int64_t to_typed;  ///< Added to a global ID.
  };

  struct piece {
    id_range ids;
    origin from;
  };

  struct type_table {
    range_index<std::int64_t> index;      ///< Over typed IDs.
    std::vector<std::int64_t> to_global;  ///< For each range, what is added to a typed ID.
  };

  void add_type(const std::vector<id_range>& ranges, std::vector<piece>& pieces) {
    std::vector<std::int64_t> ends;
    std::vector<std::int64_t> offsets;
    std::int64_t count = 0;
    for (const id_range& range : ranges) {
      if (range.begin < 0 || range.end < range.begin) {
        throw error{errc::invalid_argument, detail::text_of(range) + " is not a range of IDs"};
      }
      if (range.empty()) continue;
      pieces.push_back({range, {static_cast<std::uint32_t>(types_.size()), count - range.begin}});
      offsets.push_back(range.begin - count);
      size_ = detail::add_count(size_, range.size());
      ends.push_back(count += range.size());
    }
    types_.push_back({range_index<std::int64_t>{ends}, std::move(offsets)});
  }

  void index_globally(std::vector<piece>& pieces) {
    std::ranges::sort(pieces, {}, [](const piece& each) { return each.ids.begin; });
    std::vector<std::int64_t> ends;
    id_range previous;
    for (const auto& [ids, from] : pieces) {
      if (ids.begin < previous.end) {
        throw error{errc::invalid_argument,
                    "the ID ranges " + detail::text_of(previous) + " and " + detail::text_of(ids) + " overlap"};
      }
      if (ids.begin > previous.end) {
        ends.push_back(ids.begin);
        origins_.push_back({gap, 0});
      }
      ends.push_back(ids.end);
      origins_.push_back(from);
      previous = ids;
    }
    index_ = range_index<std::int64_t>{ends};
  }

  typed_id translate(std::int64_t id, std::uint32_t range) const {
    const origin& from = origins_[range];
    if (from.type == gap) fail_in_gap(id);
    return {from.type, id + from.to_typed};
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void fail_in_gap(std::int64_t id) {
    throw error{errc::out_of_range, "ID " + std::to_string(id) + " lies in a gap between the ranges of the types"};
  }

  const type_table& of_type(std::uint32_t type) const {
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

  range_index<std::int64_t> index_;  ///< Over global IDs.
  std::vector<origin> origins_;      ///< For each of its ranges.
  std::vector<type_table> types_;
  std::int64_t size_ = 0;
};

}  // namespace gangway
