#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/lookup/detail/checks.hpp>
#include <gangway/lookup/detail/search/offset_index.hpp>
#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/id_range.hpp>
#include <gangway/lookup/range_index.hpp>

namespace gangway {

/// Maps the nodes, or the edges, of a partitioned graph to their partitions. Their IDs are *shuffled*: ordered by
/// partition and then by type. An ID, type or partition that does not exist throws an `errc::out_of_range` that names
/// it. Threads may share a map.
class partition_map {
 public:
  /// `ranges[t][p]` holds the IDs of type `t` in partition `p`, and may be empty. Read partition by partition, the
  /// ranges must follow each other from 0.
  partition_map(std::vector<std::string> type_names, const std::vector<std::vector<id_range>>& ranges);

  std::uint32_t partitions() const { return static_cast<std::uint32_t>(ends_.size()); }
  std::int64_t size() const { return ids_.size(); }
  std::span<const std::string> type_names() const { return type_names_; }

  std::uint32_t type_named(std::string_view name) const;

  /// Translates between shuffled IDs and typed IDs.
  const id_map& ids() const { return ids_; }

  std::uint32_t partition_of(std::int64_t id) const { return index_.ranges().find(id); }
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint32_t> partitions) const;

  /// The same for typed IDs.
  std::uint32_t partition_of(std::uint32_t type, std::int64_t id) const;
  void partitions_of(std::uint32_t type, std::span<const std::int64_t> typed_ids,
                     std::span<std::uint32_t> partitions) const;

  /// All the IDs of a partition.
  id_range ids_in(std::uint32_t partition) const { return range_of(ends_, partition); }

  /// The typed IDs of one type in a partition.
  id_range ids_in(std::uint32_t partition, std::uint32_t type) const;

  /// The ID counted from the first of the partition that owns it.
  std::int64_t local_id(std::int64_t id) const { return index_.renumber(id); }
  void local_ids(std::span<const std::int64_t> ids, std::span<std::int64_t> local) const;

  /// The same, for a caller that holds one partition: an ID of another is an error.
  std::int64_t local_id(std::int64_t id, std::uint32_t partition) const;
  void local_ids(std::span<const std::int64_t> ids, std::uint32_t partition, std::span<std::int64_t> local) const;

 private:
  /// Typed lookups run two searches on blocks of this many IDs, so that the second finds them in the L1 cache.
  static constexpr std::size_t cached_ids = 512;

  static detail::offset_index local_index(const std::vector<std::int64_t>& ends);

  static std::vector<std::int64_t> partition_ends(const std::vector<std::string>& names,
                                                  const std::vector<std::vector<id_range>>& ranges);

  static id_range range_of(const std::vector<std::int64_t>& ends, std::uint32_t partition);

  void check_type(std::uint32_t type) const;

  std::vector<std::string> type_names_;
  std::vector<std::int64_t> ends_;  ///< The end of each partition's ID range.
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

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/partition_book.ipp>
#endif
