#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway {

/// One member of a group.
struct member {
  /// Its rank in the group as first formed, which errors use to name it. Its rank in a subgroup may differ.
  int world_rank = 0;
  std::string host;
  int pid = 0;
  /// Equal for members that can share memory. Hosts are numbered from 0, in the order of their lowest world ranks.
  int host_index = 0;
  /// Stays the same through every regrouping, and is never given to another member of the job.
  std::uint64_t id = 0;
};

/// A group's members, by rank.
using roster = std::vector<member>;

struct roster_difference {
  std::vector<member> joined;    ///< As the later roster has them.
  std::vector<member> departed;  ///< As the earlier roster had them.
};

/// Compares two rosters of one job by their members' IDs.
roster_difference difference_between(const roster& earlier, const roster& later);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/roster.ipp>
#endif
