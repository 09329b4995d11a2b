#pragma once

#include <cstdint>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/role_demand.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>

namespace gangway::detail::control {

/// One scheduling pass in a job without resources: workers take the lowest free slots of the oldest hosts.
class slot_scheduler {
 public:
  slot_scheduler(const role_demand& demand, host_table& hosts) : job_{demand.job}, demand_{demand}, hosts_{hosts} {}

  /// Every role gets its minimum before any role gets more.
  void run();

 private:
  void schedule(std::size_t role, std::int64_t count);

  driver_state& job_;
  const role_demand& demand_;
  host_table& hosts_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/slot_scheduler.ipp>
#endif
