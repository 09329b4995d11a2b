#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/inventory.hpp>

// torchrun's rules for choosing the driver and counting workers, for hosts that all run the same command.
namespace gangway {

/// What one command does at a `torchrun_endpoint`.
struct torchrun_node {
  bool drives = false;         ///< It listens on the endpoint's port. Otherwise it joins, with `discovery::join`.
  std::string driver_address;  ///< The `host:port` to join.
  std::string host_name;       ///< The name to join under. Empty for the machine's own.
};

/// The address that every node is given, as with `--rdzv-endpoint` or `--master-addr`.
class torchrun_endpoint {
 public:
  /// Parses `HOST[:PORT]` without resolving it. Throws `errc::invalid_argument` if it is malformed.
  torchrun_endpoint(std::string_view text, std::uint16_t default_port);

  std::uint16_t port() const { return port_; }

  /// Decides whether this process drives or joins. Unless `drives` says which, the driver is the first process to call
  /// this on the machine that the endpoint names. Call it once: the claim lasts until the process exits.
  torchrun_node choose_driver(std::optional<bool> drives = std::nullopt) const;

 private:
  std::string host_;
  std::uint16_t port_ = 0;
};

/// The workers that `--nproc-per-node` gives a host for `kind`: "auto", "cpu", "gpu" or "xpu". "auto" counts GPUs, or
/// else other accelerators, or else CPUs. Throws `errc::job_failed` if GPUs are required and there are none.
int torchrun_workers_per_node(const inventory& host, std::string_view kind);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/torchrun.ipp>
#endif
