#pragma once

#include <algorithm>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/take_inventory.hpp>

namespace gangway::detail::control {

/// What an agent's host has, and how a worker is held to its part. In a job without resources it is empty.
class equipment {
 public:
  /// It probes only if there are `configured` amounts, be they none. `confines` is false for threads.
  equipment(const any_probe& probe, const std::optional<resource_map>& configured, bool confines);

  const host_inventory& survey() const { return survey_; }

  void add_variables(command& program, const device_assignment& given) const;

  /// None unless the worker is to be pinned, and its devices say where.
  std::vector<int> cpus_for(const device_assignment& given) const;

 private:
  inventory host_;
  host_inventory survey_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/host_devices.ipp>
#endif
