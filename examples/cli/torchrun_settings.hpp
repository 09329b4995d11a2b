#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/elastic/gang_node.hpp>
#include <gangway/launch/torchrun.hpp>

#include "job_settings.hpp"

// The values of the torchrun flags that size a job and connect its hosts, and their translation into job flags.
namespace cli {

/// This command's part in a job.
struct node_plan {
  job_settings job;
  std::optional<gangway::gang_node> node;          ///< Set if the hosts meet at an endpoint.
  std::optional<gangway::torchrun_master> master;  ///< Set on a host that joins at a static endpoint.
};

struct torchrun_settings {
  std::optional<int> min_nodes, max_nodes;
  std::optional<int> per_node;               ///< `--nproc-per-node`, if it is a number.
  std::optional<std::string> per_node_kind;  ///< Or what it asks to count: auto, cpu, gpu or xpu.
  std::optional<int> max_restarts;

  bool standalone = false;
  std::optional<std::string> backend, endpoint, master_address, local_address;
  std::optional<int> master_port, node_rank;
  std::optional<bool> is_host;
  std::optional<gangway::duration> last_call;

  std::optional<std::string> id, role;

  bool operator==(const torchrun_settings&) const = default;
  bool given() const { return *this != torchrun_settings{}; }

  /// Throws if the flags contradict each other or the job flags. It uses neither the network nor the hardware.
  void check(const job_settings& job) const;

  /// With an endpoint, one host gets `--listen` and the others `--join`.
  node_plan plan(job_settings job) const;

  /// Adds the role, the run ID, and where the workers meet.
  gangway::torchrun_options for_agent(gangway::torchrun_options options) const;
};

}  // namespace cli
