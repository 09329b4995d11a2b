#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/driver/scheduling/device_sharing.hpp>
#include <gangway/elastic/detail/driver/scheduling/role_demand.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>

namespace gangway::detail::control {

/// One scheduling pass in a job with resources. Agents start before any worker, because they report what the hosts
/// have.
class resource_scheduler {
 public:
  resource_scheduler(const role_demand& demand, host_table& hosts, allocations& ledger);

  /// Every role gets its minimum before any role gets more.
  void run();

 private:
  /// Starts missing agents and updates the ledger. Returns false while the first placement should wait for more probes.
  bool update_hosts();

  /// The hosts that are in backoff. Empty if a backoff ends so soon that waiting beats placing around that host.
  std::optional<std::set<std::string>> hosts_in_backoff();

  /// Returns false if the pass must end, because an agent has yet to say whether the chosen devices are free.
  bool schedule(std::size_t role, std::int64_t count, const std::set<std::string>& excluded);

  /// Records why a role is below its minimum. Fails the job if the role can never fit and does not wait for hosts.
  void update_pending_reason(std::size_t role);

  driver_state& job_;
  const role_demand& demand_;
  host_table& hosts_;
  allocations& ledger_;
  device_sharing sharing_{job_, hosts_, ledger_};
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/resource_scheduler.ipp>
#endif
