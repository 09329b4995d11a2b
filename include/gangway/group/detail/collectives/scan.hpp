#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>

namespace gangway::detail::collectives {

/// After the round at distance d, each member holds the reduction of itself and the 2d - 1 before it, in rank order.
inline task scan_by_doubling(team crew, bytes data) {
  bytes ours = data;
  bytes earlier = crew.scratch(ours.size());
  for (int distance = 1; distance < crew.size(); distance *= 2) {
    if (crew.me() + distance < crew.size()) crew.send(crew.me() + distance, ours);
    if (crew.me() >= distance) crew.receive(crew.me() - distance, earlier);
    co_await crew.settled();
    if (crew.me() < distance) continue;
    crew.combine(earlier, ours);
    std::swap(ours, earlier);
  }
  crew.copy(ours, data);
}

}  // namespace gangway::detail::collectives
