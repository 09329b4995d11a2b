#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/detail/router.hpp>
#include <gangway/lookup/detail/table_slice.hpp>
#include <gangway/lookup/detail/together.hpp>
#include <gangway/lookup/id_map.hpp>

// How the members of a group build a lookup service's table. Each keeps what its loader gave it, so no entry travels.

namespace gangway::detail {

inline std::string origin_of(const node_type& type) {
  return type.source.empty() ? fmt::format("node type '{}'", type.name) : type.source;
}

/// Checks one share on its way into the slice.
class share_sink final : public assignment_sink {
 public:
  share_sink(table_slice& slice, const node_type& type, std::uint32_t partitions)
      : slice_{slice}, type_{type}, partitions_{partitions} {}

  void append(std::span<const std::uint8_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint16_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint32_t> partitions) override { take(partitions); }

  void append_run(std::uint32_t partition, std::int64_t count) override {
    if (partition >= partitions_) refuse(partition);
    if (admit(count)) slice_.append_run(partition, static_cast<std::size_t>(count));
  }

  std::int64_t nodes() const { return nodes_; }

 private:
  template <class Partition>
  void take(std::span<const Partition> partitions) {
    if (!admit(std::ssize(partitions))) return;
    if (const std::size_t taken = slice_.append(partitions); taken < partitions.size()) refuse(partitions[taken]);
  }

  /// A surplus is counted, for the error that follows, but not stored.
  bool admit(std::int64_t count) {
    nodes_ = add_count(nodes_, count);
    return nodes_ <= type_.count;
  }

  [[noreturn]] void refuse(std::uint32_t partition) const {
    fail(errc::bad_input, "{}: partition {} is out of range [0, {})", origin_of(type_), partition, partitions_);
  }

  table_slice& slice_;
  const node_type& type_;
  std::uint32_t partitions_;
  std::int64_t nodes_ = 0;
};

struct loaded_table {
  id_map ids;
  table_slice slice;
  router routes;
  std::vector<std::int64_t> nodes_per_partition;
};

inline void require_same_shape(process_group& group, const assignment& parts) {
  std::vector<std::int64_t> shape{parts.partitions};
  for (const node_type& type : parts.types) shape.push_back(type.count);
  ragged<std::int64_t> shapes;
  group.allgather_uneven(shape, shapes);
  for (int rank = 1; rank < group.size(); ++rank) {
    if (std::ranges::equal(shapes[rank], shapes[0])) continue;
    throw error{errc::mismatch, fmt::format("ranks 0 and {} disagree on the number of partitions or of nodes", rank),
                rank};
  }
}

inline loaded_table empty_table(const assignment& parts, int members) {
  constexpr std::uint32_t most_partitions = 1 << 24;
  if (parts.partitions == 0 || parts.partitions > most_partitions) {
    fail(errc::invalid_argument, "a lookup service takes 1 to {} partitions, not {}", most_partitions,
         parts.partitions);
  }
  if (!parts.load) fail(errc::invalid_argument, "the assignment has no loader");
  std::vector<std::int64_t> counts;
  counts.reserve(parts.types.size());
  for (const node_type& type : parts.types) counts.push_back(type.count);
  id_map ids = id_map::from_counts(counts);
  // Bounded, so that an absurd count is reported as wrong and not as a lack of memory.
  const auto even_share = std::min<std::size_t>(ids.size() / members, std::size_t{1} << 32);
  return {std::move(ids), table_slice{parts.partitions, counts.size(), even_share + even_share / 8}};
}

[[noreturn]] inline void fail_wrong_count(const node_type& type, std::int64_t found) {
  fail(errc::bad_input, "{}: found the partitions of {} nodes, but the graph has {} of type '{}'",
       type.locate ? type.locate(std::min(found, type.count)) : origin_of(type), found, type.count, type.name);
}

/// Loads this member's share of one type, and adds what each member got to `holdings`.
inline void load_type(process_group& group, const assignment& parts, std::size_t type, table_slice& slice,
                      std::vector<holding>& holdings) {
  struct loaded_share {
    std::uint64_t offset;
    std::int64_t nodes;
  };
  const std::uint64_t offset = slice.start_type(type);
  share_sink sink{slice, parts.types[type], parts.partitions};
  together(group, [&] { parts.load({type, group.rank(), group.size()}, sink); });

  const std::array mine{loaded_share{offset, sink.nodes()}};
  std::vector<loaded_share> shares(group.size());
  group.allgather(mine, shares);
  std::int64_t found = 0;
  for (const loaded_share& each : shares) found = add_count(found, each.nodes);
  if (found != parts.types[type].count) {
    // Finding the line may mean reading the whole file, which one member does for all.
    together(group, [&] {
      if (group.rank() == 0) fail_wrong_count(parts.types[type], found);
    });
  }
  for (int rank = 0; rank < group.size(); ++rank) {
    const std::int64_t begin = holdings.empty() ? 0 : holdings.back().ids.end;
    holdings.push_back({{begin, begin + shares[rank].nodes}, rank, shares[rank].offset});
  }
}

/// Shuffled IDs go by partition, then type, then rank. Tells the slice where its own start, and returns the number of
/// nodes in each partition.
inline std::vector<std::int64_t> number_nodes(process_group& group, std::size_t partitions, table_slice& slice) {
  const std::vector<std::int64_t>& mine = slice.counts();
  std::vector<std::int64_t> totals = mine;
  group.allreduce(totals, sum);
  std::vector<std::int64_t> firsts = mine;
  group.scan(firsts, sum);

  std::vector<std::int64_t> nodes_per_partition(partitions);
  std::int64_t next = 0;
  for (std::size_t partition = 0; partition < partitions; ++partition) {
    for (std::size_t i = partition; i < totals.size(); i += partitions) {
      firsts[i] += next - mine[i];
      next += totals[i];
      nodes_per_partition[partition] += totals[i];
    }
  }
  slice.number_from(firsts);
  return nodes_per_partition;
}

/// Collective.
inline loaded_table load_table(process_group& group, const assignment& parts, simd kernel) {
  require_same_shape(group, parts);
  std::optional<loaded_table> table;
  together(group, [&] { table = empty_table(parts, group.size()); });
  std::vector<holding> holdings;
  for (std::size_t type = 0; type < parts.types.size(); ++type) load_type(group, parts, type, table->slice, holdings);
  table->nodes_per_partition = number_nodes(group, parts.partitions, table->slice);
  together(group, [&] { table->routes = router{holdings, group.size(), kernel}; });
  return *std::move(table);
}

}  // namespace gangway::detail
