#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/error.hpp>
#include <gangway/lookup/detail/checks.hpp>
#include <gangway/lookup/detail/search/offset_index.hpp>
#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/id_range.hpp>
#include <gangway/lookup/range_index.hpp>

namespace gangway {

/// Where the nodes, or the edges, of a partitioned graph are. Their IDs are *shuffled*: ordered by partition and then
/// by type. An ID, type or partition that does not exist is an `errc::out_of_range` that names it. Threads may share
/// it.
class partition_map {
 public:
  /// `ranges[t][p]` holds the IDs of type `t` in partition `p`, and may be empty. Read partition by partition, the
  /// ranges must follow each other from 0.
  partition_map(std::vector<std::string> type_names, const std::vector<std::vector<id_range>>& ranges)
      : type_names_{std::move(type_names)},
        ends_{partition_ends(type_names_, ranges)},
        index_{local_index(ends_)},
        ids_{ranges} {
    for (const auto& of_type : ranges) {
      std::vector<std::int64_t> ends;
      ends.reserve(of_type.size());
      for (const id_range& range : of_type) ends.push_back(range.size() + (ends.empty() ? 0 : ends.back()));
      typed_ends_.push_back(std::move(ends));
    }
  }

  std::uint32_t partitions() const { return static_cast<std::uint32_t>(ends_.size()); }
  std::int64_t size() const { return ids_.size(); }
  std::span<const std::string> type_names() const { return type_names_; }

  std::uint32_t type_named(std::string_view name) const {
    const auto found = std::ranges::find(type_names_, name);
    if (found == type_names_.end()) throw error{errc::out_of_range, "there is no type '" + std::string{name} + "'"};
    return static_cast<std::uint32_t>(found - type_names_.begin());
  }

  /// Between shuffled IDs and typed ones.
  const id_map& ids() const { return ids_; }

  std::uint32_t partition_of(std::int64_t id) const { return index_.ranges().find(id); }
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint32_t> partitions) const {
    index_.ranges().find(ids, partitions);
  }

  /// The same for typed IDs.
  std::uint32_t partition_of(std::uint32_t type, std::int64_t id) const {
    return index_.ranges().find(ids_.to_global(type, id));
  }
  void partitions_of(std::uint32_t type, std::span<const std::int64_t> typed_ids,
                     std::span<std::uint32_t> partitions) const {
    detail::check_room(typed_ids.size(), partitions.size());
    check_type(type);
    std::int64_t ids[cached_ids];
    for (std::size_t first = 0; first < typed_ids.size(); first += cached_ids) {
      const std::span part{ids, std::min(cached_ids, typed_ids.size() - first)};
      ids_.to_global(type, typed_ids.subspan(first, part.size()), part);
      index_.ranges().find(part, partitions.subspan(first, part.size()));
    }
  }

  /// All the IDs of a partition.
  id_range ids_in(std::uint32_t partition) const { return range_of(ends_, partition); }

  /// The typed IDs of one type in a partition.
  id_range ids_in(std::uint32_t partition, std::uint32_t type) const {
    check_type(type);
    return range_of(typed_ends_[type], partition);
  }

  /// The ID counted from the first of the partition that owns it.
  std::int64_t local_id(std::int64_t id) const { return index_.renumber(id); }
  void local_ids(std::span<const std::int64_t> ids, std::span<std::int64_t> local) const {
    index_.renumber(ids, local);
  }

  /// The same, for a caller that holds one partition: an ID of another is an error.
  std::int64_t local_id(std::int64_t id, std::uint32_t partition) const {
    const id_range own = ids_in(partition);
    if (own.contains(id)) return id - own.begin;
    throw error{errc::out_of_range, "ID " + std::to_string(id) + " is not in partition " + std::to_string(partition) +
                                        ", which holds " + detail::text_of(own)};
  }
  void local_ids(std::span<const std::int64_t> ids, std::uint32_t partition, std::span<std::int64_t> local) const {
    detail::check_room(ids.size(), local.size());
    std::ranges::transform(ids, local.begin(), [&](std::int64_t id) { return local_id(id, partition); });
  }

 private:
  /// How many IDs to take through two searches at a time, so that the second finds them in the nearest cache.
  static constexpr std::size_t cached_ids = 512;

  static detail::offset_index local_index(const std::vector<std::int64_t>& ends) {
    std::vector<std::uint64_t> offsets(ends.size());
    for (std::size_t i = 1; i < ends.size(); ++i) offsets[i] = static_cast<std::uint64_t>(-ends[i - 1]);
    return {ends, std::move(offsets)};
  }

  static std::vector<std::int64_t> partition_ends(const std::vector<std::string>& names,
                                                  const std::vector<std::vector<id_range>>& ranges) {
    const auto refuse = [](const std::string& reason) { throw error{errc::invalid_argument, reason}; };
    if (names.size() != ranges.size()) refuse("each type needs one name and one list of ranges");
    std::vector<std::int64_t> ends(ranges.empty() ? 0 : ranges[0].size());
    for (std::size_t type = 0; type < ranges.size(); ++type) {
      if (ranges[type].size() == ends.size()) continue;
      refuse("'" + names[type] + "' has " + std::to_string(ranges[type].size()) + " ranges, but '" + names[0] +
             "' has " + std::to_string(ends.size()));
    }
    std::int64_t next = 0;
    for (std::size_t partition = 0; partition < ends.size(); ++partition) {
      for (std::size_t type = 0; type < ranges.size(); ++type) {
        const id_range& range = ranges[type][partition];
        if (range.begin != next || range.end < next) {
          refuse("'" + names[type] + "' has " + detail::text_of(range) + " in partition " + std::to_string(partition) +
                 ", where a range that starts at " + std::to_string(next) + " should follow");
        }
        next = range.end;
      }
      ends[partition] = next;
    }
    return ends;
  }

  static id_range range_of(const std::vector<std::int64_t>& ends, std::uint32_t partition) {
    if (partition >= ends.size()) detail::fail_out_of_range("partition", partition, ends.size());
    return {partition == 0 ? 0 : ends[partition - 1], ends[partition]};
  }

  void check_type(std::uint32_t type) const {
    if (type >= type_names_.size()) detail::fail_out_of_range("type", type, type_names_.size());
  }

  std::vector<std::string> type_names_;
  std::vector<std::int64_t> ends_;  ///< Of each partition.
  detail::offset_index index_;      ///< From a shuffled ID to its local one.
  id_map ids_;
  std::vector<std::vector<std::int64_t>> typed_ends_;  ///< By type, then partition.
};

/// DGL's `RangePartitionBook`. `partition_config.hpp` reads one from a file.
struct partition_book {
  std::string graph_name;
  partition_map nodes;
  partition_map edges;
};

}  // namespace gangway
