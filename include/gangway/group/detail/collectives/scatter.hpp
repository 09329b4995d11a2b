#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>

namespace gangway::detail::collectives {

/// `all` matters on the root alone.
inline task scatter_blocks(team crew, blocks<const std::byte> all, bytes own, int root) {
  if (crew.me() == root) {
    for (int to = 0; to < crew.size(); ++to) {
      if (to != root) crew.send(to, all[to]);
    }
    crew.copy(all[root], own);
  } else {
    crew.receive(root, own);
  }
  co_await crew.settled();
}

inline task scatter_with_counts(team crew, arguments given) {
  const bool is_root = crew.me() == given.rank;
  if (is_root) require_apart(crew, given.input, given.output);
  const auto all = is_root ? cut_by_counts(crew, given) : cut_up(crew, const_bytes{});
  const auto counts = crew.scratch_counts(crew.size());
  if (is_root) std::ranges::copy(given.counts, counts.begin());
  const auto own_count = counts.subspan(crew.me(), 1);
  co_await scatter_blocks(crew, cut_counts(crew, counts).read_only(), std::as_writable_bytes(own_count), given.rank);
  co_await scatter_blocks(crew, all, resize_result(crew, given.grown, own_count[0]), given.rank);
}

}  // namespace gangway::detail::collectives
