#pragma once

#include <string>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/launch/detail/agent/device_locks.hpp>
#include <gangway/probe/inventory.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway::detail::control {

/// The devices of an agent's host, and the variables and CPU affinity that confine a worker to those assigned to it.
/// Empty in a job without resources.
class host_devices {
 public:
  /// Runs the probe only if `config.configured` is set, even to an empty map. `sets_visibility` is false for worker
  /// threads, which cannot have variables such as CUDA_VISIBLE_DEVICES of their own.
  host_devices(const any_probe& probe, const agent_config& config, bool sets_visibility);

  /// What the agent reports when it registers.
  const host_inventory& for_driver() const { return for_driver_; }

  /// Holds exactly these devices, and returns those that other jobs held first.
  device_holds hold(const device_holds& wanted);

  void add_variables(command& program, const device_assignment& assigned) const;

  /// The CPUs near the assigned devices. Empty if the worker is not to be pinned, or if they are unknown.
  std::vector<int> cpus_for(const device_assignment& assigned) const;

 private:
  /// Tells the driver which machine and which devices these are, whatever the host is called.
  void identify(const std::string& host_name, bool runs_threads);

  device_holds find_contended() const;

  inventory host_;
  host_inventory for_driver_;
  device_locks locks_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/host_devices.ipp>
#endif
