#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>

namespace gangway::detail::collectives {

inline task allgather(team crew, arguments given) {
  require_blocks(crew, given.output, given.input);
  require_apart_or_own(crew, given.input, given.output);
  const auto all = cut_up(crew, given.output);
  crew.copy(given.input, all[crew.me()]);
  return spread_blocks(crew, all);
}

inline task allgather_uneven(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const auto counts = crew.scratch_counts(crew.size());
  counts[crew.me()] = given.input.size() / crew.element_size();
  co_await spread_blocks(crew, cut_counts(crew, counts));
  const auto all = grow_to(crew, given.grown, counts);
  crew.copy(given.input, all[crew.me()]);
  co_await spread_blocks(crew, all);
}

}  // namespace gangway::detail::collectives
