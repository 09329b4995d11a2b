#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gangway {

/// Which streams of which local ranks, as in torchrun's `--redirects`: 1 is standard output, 2 standard error, 3 both.
struct stream_selection {
  int every_rank = 0;
  std::map<int, int> by_local_rank;

  bool operator==(const stream_selection&) const = default;

  bool contains(int local_rank, bool is_error) const {
    const auto found = by_local_rank.find(local_rank);
    return ((found == by_local_rank.end() ? every_rank : found->second) & (is_error ? 2 : 1)) != 0;
  }
};

/// Where the output of one host's workers goes. The files have torchrun's names.
struct torchrun_log_options {
  /// Each run gets a new folder in it. If empty, a new temporary folder is used, but only if a stream is saved.
  std::filesystem::path folder;
  stream_selection redirects;  ///< Saved, and not shown.
  stream_selection tee;        ///< Saved, and shown with torchrun's prefix.
  std::set<int> shown_ranks;   ///< Local ranks. Empty for all.
  /// Lines that `tee` shows are also copied to one file for all ranks, if they contain one of these.
  std::vector<std::string> stdout_filters, stderr_filters;

  bool operator==(const torchrun_log_options&) const = default;
};

/// Which CPUs the worker with local rank N may use, given the NUMA node of GPU N.
enum class numa_binding : std::uint8_t {
  node,          ///< Those of that node.
  socket,        ///< Those of every node on its socket.
  exclusive,     ///< An equal share of the node's physical cores.
  core_complex,  ///< Those under one of the node's last-level caches.
};

/// The part of torchrun's flags that takes effect on each host, in its agent.
struct torchrun_options {
  torchrun_log_options logs;
  std::optional<numa_binding> binding;
  bool virtual_local_rank = false;      ///< `LOCAL_RANK` is 0, and `CUDA_VISIBLE_DEVICES` names one GPU.
  bool substitutes_local_rank = false;  ///< Replaces `${local_rank}` in the arguments.
  std::optional<std::string> role;      ///< Overrides `ROLE_NAME`.
  /// `ROLE_NAME` and `TORCHELASTIC_RUN_ID`, unless the workers' command sets them. By default they are the job's own.
  std::optional<std::string> default_role, default_run_id;

  std::string master_address;     ///< `MASTER_ADDR` at a static endpoint, or on one host if it names that host.
  std::uint16_t master_port = 0;  ///< `MASTER_PORT`, or 0 for a free port.
  bool may_change_port = false;   ///< `master_port` is only a default: a job on one host uses it if it is free.
  /// The hosts meet at `master_address` and `master_port`, with `torchrun_master`.
  bool has_static_endpoint = false;
};

}  // namespace gangway
