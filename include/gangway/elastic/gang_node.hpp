#pragma once

#include <optional>
#include <string>
#include <tuple>

#include <gangway/core/deadline.hpp>

namespace gangway {

/// One host of a job that is sized in hosts, as under torchrun. The job uses every slot of each host that it admits.
/// The driver's values of the first three fields apply.
struct gang_node {
  int min_nodes = 1;
  int max_nodes = 1;
  duration last_call{};  ///< Once `min_nodes` hosts have come, the first generation waits this long for the others.

  std::optional<int> rank;  ///< No two hosts may claim the same one.
  std::string sort_key;     ///< Hosts are ranked by this, and then by arrival.
  std::string role;         ///< Hosts with the same role are counted together in `ROLE_RANK` and `ROLE_WORLD_SIZE`.
  std::string address;      ///< If set, the `MASTER_ADDR` when this host has rank 0.

  auto fields() { return std::tie(min_nodes, max_nodes, last_call, rank, sort_key, role, address); }
};

}  // namespace gangway
