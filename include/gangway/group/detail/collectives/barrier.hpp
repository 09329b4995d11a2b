#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>

namespace gangway::detail::collectives {

/// Dissemination: after the round at distance d, each member has heard from the 2d - 1 before it.
inline task barrier_by_dissemination(team crew) {
  for (int distance = 1; distance < crew.size(); distance *= 2) {
    crew.send(crew.after(crew.me(), distance), {});
    crew.receive(crew.after(crew.me(), -distance), {});
    co_await crew.settled();
  }
}

}  // namespace gangway::detail::collectives
