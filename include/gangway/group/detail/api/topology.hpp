#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <gangway/group/detail/shm/shared_region.hpp>
#include <gangway/group/roster.hpp>

namespace gangway::detail {

/// A subset of the members, by world rank, and this member's index in it.
struct rank_set {
  std::vector<int> ranks;
  int me = -1;

  void add(int world_rank, bool is_me) {
    if (is_me) me = static_cast<int>(ranks.size());
    ranks.push_back(world_rank);
  }
};

/// The members of a group or subgroup, and how they are distributed over hosts.
struct topology {
  topology(std::uint32_t context_number, gangway::roster all, int rank)
      : context{context_number}, members{std::move(all)} {
    std::map<int, int> leader_of_host;
    for (int each = 0; each < static_cast<int>(members.size()); ++each) {
      const member& next = members[each];
      everyone.add(next.world_rank, each == rank);
      const auto [entry, first] = leader_of_host.try_emplace(next.host_index, static_cast<int>(leaders.ranks.size()));
      if (first) leaders.add(next.world_rank, each == rank);
      leader_of.push_back(entry->second);
      if (next.host_index == members[rank].host_index) same_host.add(next.world_rank, each == rank);
    }
    if (leaders.ranks.size() == 1 && members.size() > 1 && members.size() <= shared_region::max_members) {
      region = std::make_unique<shared_region>(everyone.ranks, everyone.me);
    }
  }

  /// Whether collectives should work within each host first, so that data crosses the network once per host.
  bool hierarchical() const { return leaders.ranks.size() > 1 && leaders.ranks.size() < members.size(); }

  /// Identifies the group among those that share a session, like an MPI context ID.
  std::uint32_t context;
  gangway::roster members;
  rank_set everyone;
  /// The members on this host. The first is the host's leader.
  rank_set same_host;
  rank_set leaders;
  /// For each rank, the index of its host in `leaders`.
  std::vector<int> leader_of;
  /// Null unless all members are on one host.
  std::unique_ptr<shared_region> region;
};

}  // namespace gangway::detail
