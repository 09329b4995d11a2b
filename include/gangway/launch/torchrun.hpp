#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/discovery/rendezvous.hpp>
#include <gangway/launch/torchrun_options.hpp>
#include <gangway/probe/inventory.hpp>
#include <gangway/probe/policy.hpp>

// torchrun's rules, for hosts that all run the same command: who drives, where they meet, and how workers are run.
namespace gangway {

/// What one command does at a `torchrun_endpoint`.
struct torchrun_node {
  bool drives = false;         ///< Otherwise it joins, with `discovery::join` or `torchrun_master`.
  std::string driver_address;  ///< The `host:port` to join.
  std::string host_name;       ///< The name to join under. Empty for the machine's own.
};

/// The address that every node is given, as with `--rdzv-endpoint` or `--master-addr`.
class torchrun_endpoint {
 public:
  /// Parses `HOST[:PORT]` without resolving it. Throws `errc::invalid_argument` if it is malformed.
  torchrun_endpoint(std::string_view text, std::uint16_t default_port);

  const std::string& host() const { return host_; }

  /// 0 means any free port, which only a job on one host can use.
  std::uint16_t port() const { return port_; }

  /// Decides whether this process drives or joins. Unless `drives` says which, the driver is the first process to call
  /// this on the machine that the endpoint names. Call it once: the claim lasts until the process exits. Throws if this
  /// process is to drive, and the port is taken.
  torchrun_node choose_driver(std::optional<bool> drives = std::nullopt) const;

 private:
  std::string host_;
  std::uint16_t port_ = 0;
};

/// Adds this machine to the job at a static endpoint. That port belongs to PyTorch's store, so the driver listens on
/// another, which this policy asks for there.
class torchrun_master final : public rendezvous {
 public:
  torchrun_master(const torchrun_node& node, int slots);

  host_list discover(deadline /*until*/) const { return {self_}; }

  rendezvous_entry enter(deadline /*until*/) override { return {.self = self_, .expects_driver = true}; }
  void announce(const std::vector<std::string>& /*addresses*/, deadline /*until*/) override {}
  std::vector<std::string> find_driver(deadline until) override;

 private:
  torchrun_endpoint store_;
  gangway::host self_;
};

/// The `gang_node::sort_key` that gives torchrun's order: by node rank if there is one, or else by `address` or this
/// machine's name, and then by process ID.
std::string torchrun_sort_key(std::optional<int> node_rank, const std::string& address = {});

/// The workers that `--nproc-per-node` gives a host for `kind`: "auto", "cpu", "gpu" or "xpu". "auto" counts GPUs, or
/// else other accelerators, or else CPUs. Throws `errc::job_failed` if GPUs are required and there are none.
int torchrun_workers_per_node(const inventory& host, std::string_view kind);

/// The numbers of a list such as "SIGTERM,SIGUSR1". Throws `errc::invalid_argument` for one that cannot be handled.
std::vector<int> torchrun_signals(std::string_view names);

/// Python's arguments before a script that is run as by `--run-path`: with `runpy`, and recording its exception.
std::vector<std::string> torchrun_run_path_arguments();

/// Whether a command names Python or a `.py` file: in its words, in a wrapper script, or in a script that the
/// wrapper calls. Such a job needs PyTorch's store to be served, or PyTorch would serve one itself, to anybody.
bool may_run_python(const command& program);

/// `become_agent_if_asked`, for an agent that also does what torchrun's does. It sets `TORCHELASTIC_ERROR_FILE` and
/// reads it, and serves PyTorch's store if the workers' command sets `TORCHELASTIC_USE_AGENT_STORE` to `True`.
void become_torchrun_agent_if_asked(const any_probe& probe, const torchrun_options& options);

/// If whoever started this process has set `TORCHELASTIC_ERROR_FILE`, writes `failure` there in torchrun's format.
void record_torchrun_failure(const error& failure);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/torchrun.ipp>
#endif
