#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>

namespace gangway::detail::collectives {

/// Reduces a copy, so that the input stays as it is.
inline task reduce_to_own_block(team crew, blocks<const std::byte> input, bytes output) {
  const auto copy = cut_up(crew, crew.scratch_copy(input.all), input.offsets);
  co_await reduce_blocks(crew, copy);
  crew.copy(copy[crew.me()], output);
}

inline task reduce_scatter(team crew, arguments given) {
  require_blocks(crew, given.input, given.output);
  return reduce_to_own_block(crew, cut_up(crew, given.input), given.output);
}

inline task reduce_scatter_uneven(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const auto input = cut_by_counts(crew, given);
  return reduce_to_own_block(crew, input, given.grown.resize(crew, given.counts[crew.me()]));
}

}  // namespace gangway::detail::collectives
