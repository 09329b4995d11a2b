#pragma once

#include <cstddef>
#include <limits>

namespace gangway {

/// The result of a receive.
struct received {
  int from = 0;
  /// The number of elements received, which may be fewer than the buffer holds.
  std::size_t count = 0;
};

/// Pass this as the rank of a receive to accept a message from whichever member sends first. No arithmetic on
/// ranks, such as `rank - 1`, gives this value by accident.
inline constexpr int anyone = std::numeric_limits<int>::min();

}  // namespace gangway
