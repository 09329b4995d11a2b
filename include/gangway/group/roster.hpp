#pragma once

#include <string>
#include <vector>

namespace gangway {

/// One member of a group.
struct member {
  /// Its rank in the group as first formed, which errors use to name it. Its rank in a subgroup may differ.
  int world_rank = 0;
  std::string host;
  int pid = 0;
  /// Equal for members that can share memory. Hosts are numbered from 0, in the order of their lowest world ranks.
  int host_index = 0;
};

/// A group's members, by rank.
using roster = std::vector<member>;

}  // namespace gangway
