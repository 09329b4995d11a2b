#pragma once

#include <gangway/group/detail/collectives/algorithm_selection.hpp>
#include <gangway/group/detail/collectives/all_to_all.hpp>
#include <gangway/group/detail/collectives/allgather.hpp>
#include <gangway/group/detail/collectives/allreduce.hpp>
#include <gangway/group/detail/collectives/barrier.hpp>
#include <gangway/group/detail/collectives/broadcast.hpp>
#include <gangway/group/detail/collectives/gather.hpp>
#include <gangway/group/detail/collectives/reduce.hpp>
#include <gangway/group/detail/collectives/reduce_scatter.hpp>
#include <gangway/group/detail/collectives/scan.hpp>
#include <gangway/group/detail/collectives/scatter.hpp>

namespace gangway::detail::collectives {

/// These two have a single step, so they need no coroutine.
[[gnu::flatten]] GANGWAY_INLINE task send(team crew, arguments given) {
  crew.send(given.rank, given.input);
  return {};
}

[[gnu::flatten]] GANGWAY_INLINE task receive(team crew, arguments given) {
  crew.receive(given.rank, given.output);
  return {};
}

GANGWAY_INLINE task barrier(team crew, arguments /*given*/) { return barrier_by_dissemination(crew); }

GANGWAY_INLINE task broadcast(team crew, arguments given) {
  if (crew.group().layered()) return broadcast_in_layers(crew, given.output, given.rank);
  if (crew.group().leaders.ranks.size() > 1) return broadcast_across_hosts(crew, given.output, given.rank);
  return broadcast_down_tree(crew, given.output, given.rank);
}

GANGWAY_INLINE task reduce(team crew, arguments given) {
  const binomial_tree tree{crew, given.rank};
  const bool would_spoil = !tree.is_root() && tree.children() > 0;
  return reduce_up_tree(crew, would_spoil ? crew.scratch_copy(given.output) : given.output, given.rank);
}

[[gnu::flatten]] GANGWAY_INLINE task allreduce(team crew, arguments given) {
  const bool large = given.output.size() > commons::longest_note;
  if ((large && crew.element_size() * crew.size() > commons::tray_size) || !crew.prefers_commons(large)) {
    return allreduce_by_messages(crew, given);
  }
  if (large) return in_commons(crew, given, allreduce_on_trays, allreduce_by_messages);
  return in_commons(crew, given, allreduce_by_notes, allreduce_by_messages);
}

GANGWAY_INLINE task scan(team crew, arguments given) { return scan_by_doubling(crew, given.output); }

GANGWAY_INLINE task gather(team crew, arguments given) {
  if (crew.me() == given.rank) {
    require_blocks(crew, given.output, given.input);
    require_apart_or_own(crew, given.input, given.output);
  }
  return gather_blocks(crew, given.input, cut_up(crew, given.output), given.rank);
}

GANGWAY_INLINE task gather_uneven(team crew, arguments given) { return gather_with_counts(crew, given); }

GANGWAY_INLINE task scatter(team crew, arguments given) {
  if (crew.me() == given.rank) {
    require_blocks(crew, given.input, given.output);
    require_apart_or_own(crew, given.output, given.input);
  }
  return scatter_blocks(crew, cut_up(crew, given.input), given.output, given.rank);
}

GANGWAY_INLINE task scatter_uneven(team crew, arguments given) { return scatter_with_counts(crew, given); }

GANGWAY_INLINE task allgather(team crew, arguments given) {
  require_blocks(crew, given.output, given.input);
  require_apart_or_own(crew, given.input, given.output);
  const auto all = cut_up(crew, given.output);
  crew.copy(given.input, all[crew.me()]);
  return spread_blocks(crew, all);
}

GANGWAY_INLINE task allgather_uneven(team crew, arguments given) { return allgather_with_counts(crew, given); }

[[gnu::flatten]] GANGWAY_INLINE task all_to_all(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const const_bytes block = cut_up(crew, given.input)[0];
  require_blocks(crew, given.input, block);
  require_blocks(crew, given.output, block);
  if (block.size() > longest_block_on_trays || given.input.size() > commons::tray_size ||
      !crew.prefers_commons(false)) {
    return all_to_all_by_messages(crew, given);
  }
  if (given.input.size() > commons::longest_note)
    return in_commons(crew, given, all_to_all_on_trays, all_to_all_by_messages);
  return in_commons(crew, given, all_to_all_by_notes, all_to_all_by_messages);
}

GANGWAY_INLINE task all_to_all_uneven(team crew, arguments given) { return all_to_all_with_counts(crew, given); }

GANGWAY_INLINE task reduce_scatter(team crew, arguments given) {
  require_blocks(crew, given.input, given.output);
  return reduce_to_own_block(crew, cut_up(crew, given.input), given.output);
}

GANGWAY_INLINE task reduce_scatter_uneven(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const auto input = cut_by_counts(crew, given);
  return reduce_to_own_block(crew, input, resize_result(crew, given.grown, given.counts[crew.me()]));
}

}  // namespace gangway::detail::collectives
