#pragma once

#include <gangway/lookup/partition_book.hpp>

namespace gangway {

GANGWAY_INLINE partition_map::partition_map(std::vector<std::string> type_names,
                                            const std::vector<std::vector<id_range>>& ranges)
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

GANGWAY_INLINE std::uint32_t partition_map::type_named(std::string_view name) const {
  const auto found = std::ranges::find(type_names_, name);
  if (found == type_names_.end()) throw error{errc::out_of_range, "there is no type '" + std::string{name} + "'"};
  return static_cast<std::uint32_t>(found - type_names_.begin());
}

GANGWAY_INLINE void partition_map::partitions_of(std::span<const std::int64_t> ids,
                                                 std::span<std::uint32_t> partitions) const {
  index_.ranges().find(ids, partitions);
}

GANGWAY_INLINE std::uint32_t partition_map::partition_of(std::uint32_t type, std::int64_t id) const {
  return index_.ranges().find(ids_.to_global(type, id));
}

GANGWAY_INLINE void partition_map::partitions_of(std::uint32_t type, std::span<const std::int64_t> typed_ids,
                                                 std::span<std::uint32_t> partitions) const {
  detail::check_output_size(typed_ids.size(), partitions.size());
  check_type(type);
  std::int64_t ids[cached_ids];
  for (std::size_t first = 0; first < typed_ids.size(); first += cached_ids) {
    const std::span part{ids, std::min(cached_ids, typed_ids.size() - first)};
    ids_.to_global(type, typed_ids.subspan(first, part.size()), part);
    index_.ranges().find(part, partitions.subspan(first, part.size()));
  }
}

GANGWAY_INLINE id_range partition_map::ids_in(std::uint32_t partition, std::uint32_t type) const {
  check_type(type);
  return range_of(typed_ends_[type], partition);
}

GANGWAY_INLINE void partition_map::local_ids(std::span<const std::int64_t> ids, std::span<std::int64_t> local) const {
  index_.renumber(ids, local);
}

GANGWAY_INLINE std::int64_t partition_map::local_id(std::int64_t id, std::uint32_t partition) const {
  const id_range own = ids_in(partition);
  if (own.contains(id)) return id - own.begin;
  throw error{errc::out_of_range, "ID " + std::to_string(id) + " is not in partition " + std::to_string(partition) +
                                      ", which holds " + detail::text_of(own)};
}

GANGWAY_INLINE void partition_map::local_ids(std::span<const std::int64_t> ids, std::uint32_t partition,
                                             std::span<std::int64_t> local) const {
  detail::check_output_size(ids.size(), local.size());
  std::ranges::transform(ids, local.begin(), [&](std::int64_t id) { return local_id(id, partition); });
}

GANGWAY_INLINE detail::offset_index partition_map::local_index(const std::vector<std::int64_t>& ends) {
  std::vector<std::uint64_t> offsets(ends.size());
  for (std::size_t i = 1; i < ends.size(); ++i) offsets[i] = static_cast<std::uint64_t>(-ends[i - 1]);
  return {ends, std::move(offsets)};
}

GANGWAY_INLINE std::vector<std::int64_t> partition_map::partition_ends(
    const std::vector<std::string>& names, const std::vector<std::vector<id_range>>& ranges) {
  const auto reject = [](const std::string& reason) { throw error{errc::invalid_argument, reason}; };
  if (names.size() != ranges.size()) {
    reject("each type needs a name and a list of ranges, but there are " + std::to_string(names.size()) +
           " names and " + std::to_string(ranges.size()) + " lists");
  }
  std::vector<std::int64_t> ends(ranges.empty() ? 0 : ranges[0].size());
  for (std::size_t type = 0; type < ranges.size(); ++type) {
    if (ranges[type].size() == ends.size()) continue;
    reject("'" + names[type] + "' has " + std::to_string(ranges[type].size()) + " ranges, but '" + names[0] + "' has " +
           std::to_string(ends.size()));
  }
  std::int64_t next = 0;
  for (std::size_t partition = 0; partition < ends.size(); ++partition) {
    for (std::size_t type = 0; type < ranges.size(); ++type) {
      const id_range& range = ranges[type][partition];
      if (range.begin != next || range.end < next) {
        reject("'" + names[type] + "' has " + detail::text_of(range) + " in partition " + std::to_string(partition) +
               ", where a range that starts at " + std::to_string(next) + " should follow");
      }
      next = range.end;
    }
    ends[partition] = next;
  }
  return ends;
}

GANGWAY_INLINE id_range partition_map::range_of(const std::vector<std::int64_t>& ends, std::uint32_t partition) {
  if (partition >= ends.size()) detail::fail_out_of_range("partition", partition, ends.size());
  return {partition == 0 ? 0 : ends[partition - 1], ends[partition]};
}

GANGWAY_INLINE void partition_map::check_type(std::uint32_t type) const {
  if (type >= type_names_.size()) detail::fail_out_of_range("type", type, type_names_.size());
}

}  // namespace gangway
