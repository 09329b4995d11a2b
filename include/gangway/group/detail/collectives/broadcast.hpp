#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>
#include <gangway/group/detail/collectives/binomial_tree.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>
#include <gangway/group/detail/collectives/scatter.hpp>

namespace gangway::detail::collectives {

inline task broadcast_down_tree(team crew, bytes data, int root) {
  const binomial_tree tree{crew, root};
  if (!tree.is_root()) {
    crew.receive(tree.parent(), data);
    co_await crew.settled();
  }
  for (int index = tree.children() - 1; index >= 0; --index) crew.send(tree.child(index), data);
  co_await crew.settled();
}

/// A tree sends the whole message out of the root's network link once for each level. This sends it about twice.
inline task broadcast_in_blocks(team crew, bytes data, int root) {
  const auto all = cut_up(crew, data);
  co_await scatter_blocks(crew, all.read_only(), all[crew.me()], root);
  co_await spread_blocks(crew, all);
}

inline task broadcast_across_hosts(team crew, bytes data, int root) {
  constexpr std::size_t smallest_block = 64 << 10;
  const bool in_blocks = crew.size() > 4 && data.size() / crew.size() >= smallest_block;
  return in_blocks ? broadcast_in_blocks(crew, data, root) : broadcast_down_tree(crew, data, root);
}

inline task broadcast_in_layers(team crew, bytes data, int root) {
  const layout& group = crew.group();
  const team neighbours = crew.among(group.neighbours);
  const auto& near = group.neighbours.ranks;
  const auto root_here = static_cast<int>(std::ranges::find(near, group.everyone.ranks[root]) - near.begin());
  const bool root_is_here = root_here < neighbours.size();
  if (root_is_here) co_await broadcast_down_tree(neighbours, data, root_here);
  if (neighbours.me() == 0) co_await broadcast_across_hosts(crew.among(group.leaders), data, group.leader_of[root]);
  if (!root_is_here) co_await broadcast_down_tree(neighbours, data, 0);
}

}  // namespace gangway::detail::collectives
