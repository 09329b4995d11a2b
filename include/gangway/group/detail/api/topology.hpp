#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>
#include <gangway/group/membership.hpp>
#include <gangway/group/roster.hpp>

namespace gangway::detail {

std::string host_name(const membership& self);

/// Equal for members that can share memory. Names alone are not enough: machines may share one, and containers with
/// networks of their own cannot reach each other's local sockets.
std::string locality(const membership& self);

/// Some members, by their ranks in the group that was formed, and this member's place among them.
struct circle {
  std::vector<int> ranks;
  int me = -1;

  void add(int world_rank, bool is_me);
};

/// Who is in a group or subgroup, and how they lie on hosts.
struct layout {
  layout(std::uint32_t context_number, gangway::roster all, int rank);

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

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/api/topology.ipp>
#endif
