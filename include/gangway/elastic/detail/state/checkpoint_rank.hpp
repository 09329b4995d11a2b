#pragma once

#include <compare>
#include <cstdint>

namespace gangway::detail {

/// Orders checkpoints. The number comes last, because an evicted worker or an abandoned run may have counted further.
struct checkpoint_rank {
  std::uint64_t run = 0;  ///< From `next_run`. It is 0 in format 1.
  std::uint64_t generation = 0;
  std::uint64_t number = 0;  ///< How many commits the job has made since it first began.

  friend auto operator<=>(const checkpoint_rank&, const checkpoint_rank&) = default;
};

}  // namespace gangway::detail
