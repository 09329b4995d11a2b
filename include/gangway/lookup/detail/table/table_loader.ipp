#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/detail/table/slice_sharing.hpp>
#include <gangway/lookup/detail/table/slice_writer.hpp>
#include <gangway/lookup/detail/table/table_loader.hpp>
#include <gangway/lookup/partition_limit.hpp>

namespace gangway::detail {

inline std::string origin_of(const assignment::node_type& type) {
  return type.source.empty() ? fmt::format("node type '{}'", type.name) : type.source;
}

/// Validates what the loader appends, and writes it to the slice.
class share_sink final : public assignment_sink {
 public:
  share_sink(slice_writer& slice, const assignment::node_type& type, std::uint32_t partitions)
      : slice_{slice}, type_{type}, partitions_{partitions} {}

  void append(std::span<const std::uint8_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint16_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint32_t> partitions) override { take(partitions); }

  void append_run(std::uint32_t partition, std::int64_t count) override {
    if (partition >= partitions_) fail_bad_partition(partition);
    if (count_nodes(count)) slice_.append_run(partition, static_cast<std::size_t>(count));
  }

  std::int64_t nodes() const { return nodes_; }

 private:
  template <class Partition>
  void take(std::span<const Partition> partitions) {
    if (!count_nodes(std::ssize(partitions)) || slice_.append(partitions)) return;
    fail_bad_partition(*std::ranges::find_if(partitions, [&](std::uint32_t each) { return each >= partitions_; }));
  }

  /// False once there are more nodes than the type has. Extra nodes are counted for the error message, but not stored.
  bool count_nodes(std::int64_t count) {
    nodes_ = add_count(nodes_, count);
    return nodes_ <= type_.count;
  }

  [[noreturn]] void fail_bad_partition(std::uint32_t partition) const {
    fail(errc::bad_input, "{}: partition {} is out of range [0, {})", origin_of(type_), partition, partitions_);
  }

  slice_writer& slice_;
  const assignment::node_type& type_;
  std::uint32_t partitions_;
  std::int64_t nodes_ = 0;
};

inline void require_same_shape(process_group& group, const assignment& parts) {
  std::vector<std::int64_t> shape{parts.partitions};
  for (const assignment::node_type& type : parts.types) shape.push_back(type.count);
  ragged<std::int64_t> shapes;
  group.allgather_uneven(shape, shapes);
  for (int rank = 1; rank < group.size(); ++rank) {
    if (std::ranges::equal(shapes[rank], shapes[0])) continue;
    throw error{errc::mismatch, fmt::format("ranks 0 and {} disagree on the number of partitions or of nodes", rank),
                rank};
  }
}

inline id_map checked_ids(const assignment& parts) {
  if (parts.partitions == 0 || parts.partitions > max_partitions) {
    fail(errc::invalid_argument, "a lookup service takes 1 to {} partitions, not {}", max_partitions, parts.partitions);
  }
  if (!parts.load) fail(errc::invalid_argument, "the assignment has no loader");
  std::vector<std::int64_t> counts;
  counts.reserve(parts.types.size());
  for (const assignment::node_type& type : parts.types) counts.push_back(type.count);
  return id_map::from_counts(counts);
}

[[noreturn]] inline void fail_wrong_count(const assignment::node_type& type, std::int64_t found) {
  fail(errc::bad_input, "{}: found the partitions of {} nodes, but the graph has {} of type '{}'",
       type.locate ? type.locate(std::min(found, type.count)) : origin_of(type), found, type.count, type.name);
}

/// Loads this member's share of one type, and appends every member's ID range to `segments`.
inline void load_type(process_group& group, process_group& holders, const assignment& parts, std::size_t type,
                      slice_writer& slice, std::vector<id_segment>& segments) {
  struct loaded_share {
    std::uint64_t offset;
    std::int64_t nodes;
  };
  const std::uint64_t offset = slice.start_type(type);
  share_sink sink{slice, parts.types[type], parts.partitions};
  run_collectively(group, [&] { parts.load({type, holders.rank(), holders.size()}, sink); });

  const std::array mine{loaded_share{offset, sink.nodes()}};
  std::vector<loaded_share> shares(holders.size());
  holders.allgather(mine, shares);
  std::int64_t found = 0;
  for (const loaded_share& each : shares) found = add_count(found, each.nodes);
  // Finding the line may mean reading the whole file, so only one member does it.
  run_collectively(group, [&] {
    if (found != parts.types[type].count && holders.rank() == 0) fail_wrong_count(parts.types[type], found);
  });
  for (int rank = 0; rank < holders.size(); ++rank) {
    const std::int64_t begin = segments.empty() ? 0 : segments.back().ids.end;
    segments.push_back({{begin, begin + shares[rank].nodes}, rank, shares[rank].offset});
  }
}

/// Shuffled IDs are ordered by partition, then type, then rank. Given this member's node counts by type and partition,
/// returns the first shuffled ID of each, and adds the counts of all members to `nodes_per_partition`.
inline std::vector<std::int64_t> find_bases(process_group& holders, const std::vector<std::int64_t>& mine,
                                            std::span<std::int64_t> nodes_per_partition) {
  std::vector<std::int64_t> totals = mine;
  holders.allreduce(totals, sum);
  std::vector<std::int64_t> bases = mine;
  holders.scan(bases, sum);

  std::int64_t next = 0;
  for (std::size_t partition = 0; partition < nodes_per_partition.size(); ++partition) {
    for (std::size_t i = partition; i < totals.size(); i += nodes_per_partition.size()) {
      bases[i] += next - mine[i];
      next += totals[i];
      nodes_per_partition[partition] += totals[i];
    }
  }
  return bases;
}

GANGWAY_INLINE loaded_table load_table(process_group& group, process_group& holders, process_group& sharers,
                                       const assignment& parts, simd kernel) {
  require_same_shape(group, parts);
  std::optional<loaded_table> table;
  std::optional<slice_writer> slice;
  run_collectively(group, [&] {
    table = loaded_table{.ids = checked_ids(parts)};
    table->nodes_per_partition.resize(parts.partitions);
    // Bounded, so that an absurd count is reported as wrong and not as a lack of memory.
    const auto even_share = std::min<std::size_t>(table->ids.size() / holders.size(), std::size_t{1} << 32);
    slice.emplace(parts.partitions, parts.types.size(), even_share + even_share / 8);
  });
  std::vector<id_segment> segments;
  for (std::size_t type = 0; type < parts.types.size(); ++type)
    load_type(group, holders, parts, type, *slice, segments);

  const auto bases = find_bases(holders, slice->counts(), table->nodes_per_partition);
  std::shared_ptr<table_slice> own;
  run_collectively(group, [&] { table->own = own = std::make_shared<table_slice>(std::move(*slice).finish(bases)); });
  slice_list slices = share_slices(group, holders, sharers, own);
  run_collectively(group, [&] { table->routes = router{segments, std::move(slices), kernel}; });
  return *std::move(table);
}

}  // namespace gangway::detail
