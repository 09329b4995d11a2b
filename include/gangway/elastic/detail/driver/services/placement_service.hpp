#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/overloaded.hpp>
#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>

namespace gangway::detail::control {

/// Serves the driver's ledger to `placement_client`s. A client's groups end with its link, unless they are detached.
class client_desk {
 public:
  client_desk(registry& job, placer& ledger) : job_{job}, ledger_{ledger} {}

  void admit(connection_id link) { clients_[link].heard = job_.now; }

  void receive(connection_id link, const message& what);

  void closed(connection_id link);

  void tick(bool beat);

  /// Places what can be placed, and tells who watches. True if the job's own roles may now fare differently.
  bool settle();

 private:
  struct client {
    clock::time_point heard;
    std::map<placing::group_id, bool> groups;  ///< Those that it watches, and whether they end with it.
  };

  void answer(connection_id link, client& asker, const create_group_request& order);

  void forget(connection_id link, client& watcher, placing::group_id id);

  void publish();

  void see_to_roles(placing::group_id id, bool is_removed);

  registry& job_;
  placer& ledger_;
  std::map<connection_id, client> clients_;
  std::map<placing::group_id, std::set<connection_id>> watchers_;
  std::uint64_t windfalls_seen_ = 0;
  bool concerns_job_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/services/placement_service.ipp>
#endif
