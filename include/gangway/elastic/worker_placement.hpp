#pragma once

#include <optional>
#include <string>

#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

/// What a role's workers need, and how they are to lie on the hosts.
struct worker_placement {
  resource_map resources;  ///< What each worker takes. In a `group` or `slices`, by default a whole bundle.
  gangway::strategy strategy = gangway::strategy::pack;
  label_map selector;

  /// Either of these is reserved whole, in place of the two above, and the workers take its bundles in turn.
  std::optional<placement_request> group;
  std::optional<slice_request> slices;

  bool own_devices_only = false;  ///< A worker does not see the devices of the others on its host.
  bool pin_cpus = false;          ///< A worker runs on the CPUs near its devices, where those are known.
  bool waits_for_hosts = true;    ///< Otherwise the job fails at once if it can never fit on its first hosts.
};

/// A device that a worker holds, or holds a share of. None of this changes while the worker lives.
struct worker_device {
  std::string kind;
  int index = 0;    ///< Among its host's devices of that kind.
  int ordinal = 0;  ///< Among those that the worker sees: what `cudaSetDevice` and its like take.
  std::string id;   ///< What its vendor calls it.

  friend bool operator==(const worker_device&, const worker_device&) = default;
};

}  // namespace gangway
