#pragma once

#include <optional>
#include <string>

#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

/// The resources that a role's workers need, and how the workers are distributed over hosts.
struct worker_placement {
  resource_map resources;  ///< Per worker. With `group` or `slices`, the default is a whole bundle.
  gangway::strategy strategy = gangway::strategy::pack;
  label_map selector;

  /// Either of these replaces `strategy` and `selector`. It is reserved all at once, and workers are assigned to its
  /// bundles round-robin.
  std::optional<placement_request> group;
  std::optional<slice_request> slices;

  bool own_devices_only = false;  ///< A worker does not see the devices of other workers on its host.
  bool pin_cpus = false;          ///< Pins a worker to the CPUs near its devices, if those are known.
  bool waits_for_hosts = true;    ///< If false, the job fails at once when it cannot fit on its first hosts.
};

/// A device assigned to a worker, whole or in part. It does not change during the worker's lifetime.
struct worker_device {
  std::string kind;
  int index = 0;    ///< Among its host's devices of that kind.
  int ordinal = 0;  ///< Among the devices that the worker sees. Pass this to `cudaSetDevice` and similar calls.
  std::string id;   ///< The vendor's identifier.

  friend bool operator==(const worker_device&, const worker_device&) = default;
};

}  // namespace gangway
