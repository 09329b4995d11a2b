#pragma once

#include <set>

#include <gangway/group/roster.hpp>

namespace gangway {

GANGWAY_INLINE roster_difference difference_between(const roster& earlier, const roster& later) {
  const auto only_in = [](const roster& one, const roster& other) {
    std::set<std::uint64_t> ids;
    for (const member& each : other) ids.insert(each.id);
    std::vector<member> found;
    for (const member& each : one) {
      if (!ids.contains(each.id)) found.push_back(each);
    }
    return found;
  };
  return {only_in(later, earlier), only_in(earlier, later)};
}

}  // namespace gangway
