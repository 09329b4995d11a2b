#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job_settings.hpp"

// `gangway run`.
namespace cli {

/// The values of the torchrun flags that size a job and connect its hosts.
struct torchrun_settings {
  std::optional<int> min_nodes, max_nodes;
  std::optional<int> per_node;               ///< `--nproc-per-node`, if it is a number.
  std::optional<std::string> per_node_kind;  ///< Or what it asks to count: auto, cpu, gpu or xpu.
  std::optional<int> max_restarts;

  bool standalone = false;
  std::optional<std::string> backend, endpoint, master_address;
  std::optional<int> master_port, node_rank;
  std::optional<bool> is_host;

  std::optional<std::string> id, role;

  bool operator==(const torchrun_settings&) const = default;
  bool given() const { return *this != torchrun_settings{}; }

  /// Throws if the flags contradict each other or the job flags. It uses neither the network nor the hardware.
  void check(const job_settings& job) const;

  /// Translates these flags into job flags for this host. With an endpoint, one host gets `--listen` and the others
  /// `--join`.
  job_settings applied_to(job_settings job) const;
};

struct run_command {
  std::vector<std::string> program;  ///< With its arguments. If empty, a host that joins runs the driver's program.
  bool is_module = false, no_python = false;
  std::optional<bool> torch_store;
  std::string output_folder;
  bool timestamps = false;
  bool no_prefix = false;
  job_settings job;
  torchrun_settings torchrun;

  int run() const;
};

}  // namespace cli
