#pragma once

#include <algorithm>
#include <bit>

#include <gangway/group/detail/collectives/arguments.hpp>

namespace gangway::detail::collectives {

/// Allgather and reduce-scatter are one pattern run in opposite directions. At distance d = 1, 2, 4..., each member
/// holds the d blocks that start with its own, round the ring, and takes the next d from the member d places on. For
/// any number of members that is the fewest rounds, and each byte reaches each member once.

/// Visits `count` blocks from `first`, round the ring, as one or two spans.
template <class Visit>
void for_run(const blocks<std::byte>& data, int first, int count, Visit&& visit) {
  visit(data.between(first, std::min(first + count, data.count)));
  if (first + count > data.count) visit(data.between(0, first + count - data.count));
}

/// Each member starts with its own block, and ends with all.
inline task spread_blocks(team crew, blocks<std::byte> data) {
  for (int distance = 1; distance < crew.size(); distance *= 2) {
    const int count = std::min(distance, crew.size() - distance);
    const int ahead = crew.after(crew.me(), distance);
    for_run(data, crew.me(), count, [&](bytes run) { crew.send(crew.after(crew.me(), -distance), run); });
    for_run(data, ahead, count, [&](bytes run) { crew.receive(ahead, run); });
    co_await crew.settled();
  }
}

/// Each member ends with the reduction of everybody's copy of its own block. The other blocks are spoilt.
inline task reduce_blocks(team crew, blocks<std::byte> data) {
  for (auto distance = static_cast<int>(std::bit_floor(crew.size() - 1U)); distance > 0; distance /= 2) {
    const int count = std::min(distance, crew.size() - distance);
    const int ahead = crew.after(crew.me(), distance);
    for_run(data, ahead, count, [&](bytes run) { crew.send(ahead, run); });
    for_run(data, crew.me(), count, [&](bytes run) { crew.receive_combining(crew.after(crew.me(), -distance), run); });
    co_await crew.settled();
  }
}

}  // namespace gangway::detail::collectives
