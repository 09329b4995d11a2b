#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace gangway::detail {

/// Software prefetching: calls `read(i, locate(i))` for each `i` below `count`, with `locate` running 64 items ahead.
/// `locate` should prefetch what `read` will need. This overlaps more cache misses than the processor does by itself.
template <class Locate, class Read>
[[gnu::always_inline]] inline void read_ahead(std::size_t count, Locate locate, Read read) {
  constexpr std::size_t distance = 64;
  std::array<decltype(locate(0)), distance> located;
  for (std::size_t i = 0; i < std::min(count, distance); ++i) located[i] = locate(i);
  std::size_t i = 0;
  for (; i + distance < count; ++i) {
    read(i, located[i % distance]);
    located[i % distance] = locate(i + distance);
  }
  for (; i < count; ++i) read(i, located[i % distance]);
}

}  // namespace gangway::detail
