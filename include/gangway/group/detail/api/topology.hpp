#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <gangway/group/detail/api/locality.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>
#include <gangway/group/roster.hpp>

namespace gangway::detail {

/// Some members, by their ranks in the group that was formed, and this member's place among them.
struct circle {
  std::vector<int> ranks;
  int me = -1;

  void add(int world_rank, bool is_me) {
    if (is_me) me = static_cast<int>(ranks.size());
    ranks.push_back(world_rank);
  }
};

/// Who is in a group or subgroup, and how they lie on hosts.
struct layout {
  layout(std::uint32_t context_number, gangway::roster all, int rank)
      : context{context_number}, members{std::move(all)} {
    std::map<int, int> leader_of_host;
    for (int each = 0; each < static_cast<int>(members.size()); ++each) {
      const member& next = members[each];
      everyone.add(next.world_rank, each == rank);
      const auto [entry, first] = leader_of_host.try_emplace(next.host_index, static_cast<int>(leaders.ranks.size()));
      if (first) leaders.add(next.world_rank, each == rank);
      leader_of.push_back(entry->second);
      if (next.host_index == members[rank].host_index) neighbours.add(next.world_rank, each == rank);
    }
    if (leaders.ranks.size() == 1 && members.size() > 1 && members.size() <= commons::most_members) {
      place = std::make_unique<commons>(everyone.ranks, everyone.me);
    }
  }

  /// Whether it pays to work within hosts first, so that data crosses the network once for a host.
  bool layered() const { return leaders.ranks.size() > 1 && leaders.ranks.size() < members.size(); }

  std::uint32_t context;
  gangway::roster members;
  circle everyone;
  /// Those on this host. The first is its leader.
  circle neighbours;
  circle leaders;
  /// For each rank, its host's place among the leaders.
  std::vector<int> leader_of;
  /// Only if they all lie on one host.
  std::unique_ptr<commons> place;
};

}  // namespace gangway::detail
