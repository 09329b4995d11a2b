// Checks a partition book against the results that DGL's rules require.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <gangway/lookup/partition_book.hpp>

#include "support/catch.hpp"

namespace support {

using id_list = std::vector<std::int64_t>;

inline id_list partitions_of(const gangway::partition_map& map, const id_list& ids) {
  std::vector<std::uint32_t> partitions(ids.size());
  map.partitions_of(ids, partitions);
  return {partitions.begin(), partitions.end()};
}

/// For each ID, its type and then its typed ID.
inline id_list typed_pairs(const gangway::id_map& map, const id_list& ids) {
  std::vector<std::uint32_t> types(ids.size());
  id_list typed(ids.size());
  map.to_typed(ids, types, typed);
  id_list pairs;
  for (std::size_t i = 0; i < ids.size(); ++i) pairs.insert(pairs.end(), {types[i], typed[i]});
  return pairs;
}

/// Shuffled IDs, and what DGL's `RangePartitionBook` returns for each.
struct book_lookups {
  id_list ids, partitions, typed_pairs, local_ids;
};

inline void check_book_lookups(const gangway::partition_map& map, const book_lookups& expected) {
  const auto& [ids, partitions, pairs, local_ids] = expected;
  CHECK(partitions_of(map, ids) == partitions);
  CHECK(typed_pairs(map.ids(), ids) == pairs);
  id_list local(ids.size());
  map.local_ids(ids, local);
  CHECK(local == local_ids);

  for (std::uint32_t type = 0; type < map.ids().types(); ++type) {
    id_list typed;
    id_list expected_ids;
    std::vector<std::uint32_t> expected_partitions;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (pairs[2 * i] != type) continue;
      typed.push_back(pairs[2 * i + 1]);
      expected_ids.push_back(ids[i]);
      expected_partitions.push_back(static_cast<std::uint32_t>(partitions[i]));
    }
    std::vector<std::uint32_t> found(typed.size());
    map.partitions_of(type, typed, found);
    CHECK(found == expected_partitions);
    map.ids().to_global(type, typed, typed);
    CHECK(typed == expected_ids);
  }
}

/// Global IDs from before partitioning, and what DGL's pipeline makes of each.
struct pipeline_lookups {
  id_list global_ids, typed_pairs, partitions, shuffled_ids;
  id_list edge_counts;  ///< By edge type and then partition.
};

inline void check_pipeline_config(const gangway::partition_book& book, const pipeline_lookups& expected) {
  CHECK(partitions_of(book.nodes, expected.shuffled_ids) == expected.partitions);

  // Shuffling changes a node's typed ID, but not its type.
  const id_list shuffled_pairs = typed_pairs(book.nodes.ids(), expected.shuffled_ids);
  for (std::size_t i = 0; i < expected.typed_pairs.size(); i += 2)
    REQUIRE(shuffled_pairs[i] == expected.typed_pairs[i]);

  id_list node_counts;
  for (std::uint32_t type = 0; type < book.nodes.ids().types(); ++type) {
    node_counts.push_back(book.nodes.ids().size(type));
  }
  CHECK(typed_pairs(gangway::id_map::from_counts(node_counts), expected.global_ids) == expected.typed_pairs);

  id_list edge_counts;
  for (std::uint32_t type = 0; type < book.edges.ids().types(); ++type) {
    for (std::uint32_t p = 0; p < book.edges.partitions(); ++p) {
      edge_counts.push_back(book.edges.ids_in(p, type).size());
    }
  }
  CHECK(edge_counts == expected.edge_counts);
}

}  // namespace support
