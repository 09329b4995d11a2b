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

}  // namespace gangway::detail::collectives
