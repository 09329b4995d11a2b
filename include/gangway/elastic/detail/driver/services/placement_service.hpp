#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/failover/job_record.hpp>
#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>

namespace gangway::detail::control {

/// Serves the driver's ledger to `placement_client`s. A client's placement groups are removed when it disconnects,
/// unless they are detached.
class placement_service {
 public:
  placement_service(driver_state& job, allocations& ledger) : job_{job}, ledger_{ledger} {}

  void admit(connection_id connection, const client_hello& hello);

  void on_message(connection_id connection, const message& what);

  void on_closed(connection_id connection);

  /// Disconnects clients that have timed out.
  void tick(bool send_heartbeats);

  /// Places pending groups and notifies their watchers. Returns true if the job's own roles need a scheduling pass.
  bool reconcile();

  /// These cover the roles' groups too. `restore` needs the hosts in the ledger.
  void add_to(job_record& record) const;
  void restore(const job_record& record);

  /// How much the clients' new groups may add to the record. One that would add more is refused.
  void set_record_room(std::size_t bytes) { record_room_ = bytes; }

 private:
  struct client {
    clock::time_point last_heard;
    std::map<placing::group_id, bool> groups;  ///< The groups that it watches. True if the group ends with the client.
  };

  void on_create(connection_id connection, client& sender, const create_group_request& request);

  /// A client hears of a reservation only once it would outlast this driver.
  void reply(connection_id connection, message what) {
    job_.push_once_saved(send_message{connection, std::move(what)});
  }

  void unwatch(connection_id connection, client& watcher, placing::group_id id);

  void publish_changes();

  /// If the changed group belongs to a role, requests scheduling. Removing such a group ends the job.
  void notify_roles(placing::group_id id, bool is_removed);

  driver_state& job_;
  allocations& ledger_;
  std::map<connection_id, client> clients_;
  std::map<placing::group_id, std::set<connection_id>> watchers_;
  std::map<placing::group_id, create_group_request> requests_;  ///< Of the clients' groups.
  std::set<placing::group_id> unclaimed_;  ///< Inherited groups that end unless their client returns by `claim_by_`.
  clock::time_point claim_by_;
  std::size_t record_room_ = std::numeric_limits<std::size_t>::max();
  std::uint64_t seen_capacity_ = 0;
  bool needs_scheduling_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/services/placement_service.ipp>
#endif
