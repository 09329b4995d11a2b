#pragma once

#include <string>
#include <vector>

namespace gangway {

struct member {
  /// Its rank in the group that was formed, by which errors name it. It differs from its rank in a subgroup.
  int world_rank = 0;
  std::string host;
  int pid = 0;
  /// Equal for members that can share memory: numbered from 0, in the order of their first world ranks.
  int host_index = 0;
};

/// A group's members, by rank.
using roster = std::vector<member>;

}  // namespace gangway
