#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway {

/// The most devices of one kind that a host may have.
inline constexpr int max_devices = 4096;

/// One accelerator, or a part of one that is allocated separately: a MIG instance, a partition, a Neuron core.
struct device {
  std::string id;                 ///< Its name in the pool's visibility variable.
  std::string alias;              ///< A second name that the variable accepts, such as the index of a GPU with a UUID.
  std::string model;              ///< Empty if unknown.
  std::int64_t memory_bytes = 0;  ///< 0 if unknown.
  int numa_node = -1;             ///< -1 if unknown.
  std::vector<int> near_cpus;     ///< The CPUs on its NUMA node, ascending. Empty if unknown.
  /// Names the hardware within its machine, however a container or a variable numbers it: a UUID, a PCI address or a
  /// device node. Empty if unknown, and for a simulated device.
  std::string hardware_id;

  friend bool operator==(const device&, const device&) = default;
};

/// The syntax of a visibility variable. The values are serialized, so add new ones at the end.
enum class device_syntax : std::uint8_t {
  list,  ///< Comma-separated IDs.
  cuda,
  rocm,
  level_zero,
  neuron,
  tpu,
  habana,
  ascend,
};

/// A host's devices of one kind. A device's index is its position in `devices`.
struct device_pool {
  std::string kind;      ///< The resource name, such as "GPU".
  std::string vendor;    ///< Such as "nvidia".
  std::string variable;  ///< The visibility variable, such as "CUDA_VISIBLE_DEVICES". Empty if there is none.
  device_syntax syntax = device_syntax::list;
  bool whole = false;  ///< Each device serves a single process and cannot be shared.
  std::vector<device> devices;
  bool is_partial = false;  ///< A variable or a configured count has left out some of the detected devices.

  friend bool operator==(const device_pool&, const device_pool&) = default;
};

/// The resources and labels of one host.
struct inventory {
  std::vector<device_pool> pools;         ///< Resources that are tracked per device.
  std::map<std::string, double> amounts;  ///< Resources that are only counted: "CPU", "memory" in bytes, custom ones.
  std::map<std::string, std::string> labels;
  std::vector<std::string> warnings;  ///< Why devices may be missing. Absent hardware is not a reason to warn.

  /// Null if there is no pool of that kind.
  const device_pool* pool(std::string_view kind) const;

  /// `amounts`, plus the number of devices in each pool.
  std::map<std::string, double> resources() const;

  friend bool operator==(const inventory&, const inventory&) = default;
};

/// Formats ascending numbers, such as a device's `near_cpus`, as a Linux CPU list: "0-3,8".
std::string format_ranges(const std::vector<int>& ascending);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/inventory.ipp>
#endif
