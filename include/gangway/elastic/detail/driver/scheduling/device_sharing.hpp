#pragma once

#include <set>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>

namespace gangway::detail::control {

/// Keeps the ledger true where a host does not have its machine to itself.
///
/// Hosts of this job that are one machine divide its devices, so that none is given out twice. Other jobs' devices are
/// only avoided: before a worker gets a device, its agent locks it and reports who had it first. If that is news, the
/// worker is placed again, so even jobs that start at the same moment end up on different devices.
class device_sharing {
 public:
  device_sharing(driver_state& job, host_table& hosts, allocations& ledger)
      : job_{job}, hosts_{hosts}, ledger_{ledger} {}

  /// Withholds the devices of a machine's other names from each host, and marks those that other jobs hold.
  void update_ledger();

  /// Whether the agents hold the devices of these new allocations. If not, it asks them to, and frees the allocations.
  bool confirm(const std::vector<allocation>& taken, const std::set<std::string>& in_backoff);

  /// Tells each agent which devices are in use, if that has changed. A host in backoff keeps its devices meanwhile.
  void update_holds(const std::set<std::string>& in_backoff);

  void on_answer(host_record& host, const device_holds& contended);

 private:
  /// The hosts of one machine, in the order of their names.
  using aliases = std::vector<host_record*>;

  placing::cluster_resources& cluster() const { return ledger_.groups.cluster; }

  placing::device_map in_use(const host_record& host) const;

  void send_holds(host_record& host);

  /// A host's part of a machine is in proportion to this.
  int weight(const host_record& host) const;

  void divide_devices(const aliases& machine);
  void divide_cpus_and_memory(const aliases& machine);
  void note_alias(host_record& host, const host_record& other);

  driver_state& job_;
  host_table& hosts_;
  allocations& ledger_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/device_sharing.ipp>
#endif
