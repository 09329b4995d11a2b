#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gangway/graph/progress.hpp>

namespace gangway {

/// The largest `multilevel_options::imbalance`.
inline constexpr double max_imbalance = 1;

struct multilevel_options {
  std::uint32_t partitions = 0;
  /// The slack: how much more than the mean a partition may hold, as a fraction of the mean.
  double imbalance = 0.03;
  /// What to balance besides the nodes of each type: `edges`, or `TYPE/FEATURE` for each class of an integer or boolean
  /// feature. With one node type, `FEATURE` is enough.
  std::vector<std::string> balance;
  std::uint64_t seed = 0;
  /// For each member. With 0, the members of a host share its cores. It does not change the result.
  int threads = 0;
  progress_callback on_progress;
};

}  // namespace gangway
