#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>

namespace gangway::detail::collectives {

inline task allgather_with_counts(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const auto counts = crew.scratch_counts(crew.size());
  counts[crew.me()] = given.input.size() / crew.element_size();
  co_await spread_blocks(crew, cut_counts(crew, counts));
  const auto all = grow_to(crew, given.grown, counts);
  crew.copy(given.input, all[crew.me()]);
  co_await spread_blocks(crew, all);
}

}  // namespace gangway::detail::collectives
