// Moves a value for each node between the nodes' owners and the shards of a sharded state. Shard s has the s-th of
// equal ranges of IDs, so its content does not depend on the group.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/sharded_state.hpp>
#include <gangway/graph/detail/distributed/node_split.hpp>

namespace gangway::detail {

/// Calls `visit(shard, first_in_shard, first_in_member, count)` for each shard that has some of a rank's nodes.
template <class Visit>
void for_each_overlap(const node_split& members, int rank, const node_split& shards, Visit visit) {
  for (node_id id = members.firsts[rank]; id < members.firsts[rank + 1];) {
    const int shard = shards.owner(id);
    const node_id end = std::min(shards.firsts[shard + 1], members.firsts[rank + 1]);
    visit(shard, id - shards.firsts[shard], id - members.firsts[rank], end - id);
    id = end;
  }
}

/// Collective. `values_in(shard)` gives the vector of an owned shard, which is overwritten.
template <class T, class Shard, class ValuesIn>
void write_node_shards(process_group& group, const node_split& members, std::span<const T> own,
                       const sharded_state<Shard>& state, ValuesIn values_in) {
  const auto shards = node_split::even(members.nodes(), state.shards());
  std::vector<std::vector<T>> outgoing(group.size());
  for_each_overlap(members, group.rank(), shards, [&](int shard, node_id /*unused*/, node_id first, node_id count) {
    auto& list = outgoing[state.owner(shard)];
    list.insert(list.end(), own.begin() + first, own.begin() + first + count);
  });
  ragged<T> incoming;
  group.all_to_all_uneven(outgoing, incoming);
  auto next = incoming.values.begin();  // In rank order, the values are in the order of their IDs.
  for (const int shard : state.owned()) {
    values_in(shard).assign(next, next + shards.count(shard));
    next += shards.count(shard);
  }
}

/// Collective. The values of this member's nodes. `values_in(shard)` gives the vector of an owned shard.
template <class T, class Shard, class ValuesIn>
std::vector<T> read_node_shards(process_group& group, const node_split& members, const sharded_state<Shard>& state,
                                ValuesIn values_in) {
  const auto shards = node_split::even(members.nodes(), state.shards());
  std::uint64_t wrong = 0;
  for (const int shard : state.owned()) wrong += values_in(shard).size() != shards.count(shard) ? 1 : 0;
  group.allreduce(wrong, sum);
  if (wrong > 0) fail(errc::mismatch, "the saved node values are not those of a graph of {} nodes", members.nodes());
  std::vector<std::vector<T>> outgoing(group.size());
  for (int rank = 0; rank < group.size(); ++rank) {
    for_each_overlap(members, rank, shards, [&](int shard, node_id first, node_id /*unused*/, node_id count) {
      if (state.owner(shard) != group.rank()) return;
      const std::vector<T>& values = values_in(shard);
      outgoing[rank].insert(outgoing[rank].end(), values.begin() + first, values.begin() + first + count);
    });
  }
  ragged<T> incoming;
  group.all_to_all_uneven(outgoing, incoming);
  std::vector<T> own;
  for_each_overlap(members, group.rank(), shards,
                   [&](int shard, node_id /*unused*/, node_id /*unused*/, node_id count) {
                     const T* const first = incoming.values.data() + incoming.offsets[state.owner(shard)];
                     own.insert(own.end(), first, first + count);
                     incoming.offsets[state.owner(shard)] += count;
                   });
  return own;
}

}  // namespace gangway::detail
