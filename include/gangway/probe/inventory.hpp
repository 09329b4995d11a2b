#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gangway {

/// One accelerator, or one part of it that is handed out alone: a MIG instance, a partition, a Neuron core.
struct device {
  std::string id;                 ///< What its pool's variable calls it.
  std::string alias;              ///< Another name that the variable may use, such as an index beside a UUID.
  std::string model;              ///< Empty if unknown.
  std::int64_t memory_bytes = 0;  ///< 0 if unknown.
  int numa_node = -1;             ///< -1 if unknown.
  std::vector<int> near_cpus;     ///< Ascending; empty if unknown.

  friend bool operator==(const device&, const device&) = default;
};

/// How a visibility variable is read and written. The numbers travel between processes, so new ones go at the end.
enum class device_syntax : std::uint8_t {
  list,  ///< IDs between commas.
  cuda,
  rocm,
  level_zero,
  neuron,
  tpu,
  habana,
  ascend,
};

/// A host's devices of one kind. A device's index is its position here.
struct device_pool {
  std::string kind;      ///< The resource's name, such as "GPU".
  std::string vendor;    ///< Such as "nvidia".
  std::string variable;  ///< Tells a process which devices to use; empty if there is none.
  device_syntax syntax = device_syntax::list;
  bool whole = false;  ///< A device serves one process, so it cannot be shared.
  std::vector<device> devices;

  friend bool operator==(const device_pool&, const device_pool&) = default;
};

/// What a host has.
struct inventory {
  std::vector<device_pool> pools;         ///< What is tracked device by device.
  std::map<std::string, double> amounts;  ///< What is only counted: "CPU", "memory" in bytes, anything else.
  std::map<std::string, std::string> labels;
  std::vector<std::string> warnings;  ///< Why something may be missing. No hardware is no reason for one.

  /// Null if there is no pool of that kind.
  const device_pool* pool(std::string_view kind) const {
    const auto found = std::ranges::find(pools, kind, &device_pool::kind);
    return found == pools.end() ? nullptr : &*found;
  }

  /// The amounts, and each pool's size.
  std::map<std::string, double> resources() const {
    auto all = amounts;
    for (const auto& each : pools) all[each.kind] = static_cast<double>(each.devices.size());
    return all;
  }

  friend bool operator==(const inventory&, const inventory&) = default;
};

}  // namespace gangway
