#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/device_assignment.hpp>
#include <gangway/elastic/detail/driver/scheduling/resource_scheduler.hpp>
#include <gangway/elastic/detail/driver/scheduling/slot_scheduler.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

/// Keeps the hosts' slots filled: has workers hired, starts them through their agents, and frees their places again.
class staffing {
 public:
  staffing(registry& job, std::uint64_t seed);

  host_roll hosts;

  /// In a job with resources, this decides where workers go. Otherwise they take the first free slots.
  std::optional<placer> ledger;

  /// While this is set, workers stay queued until `start` is called for them.
  bool holds_workers = false;

  void greet(host_record& host, connection_id link, const agent_hello& hello);

  void start(worker_record& worker, std::optional<rank_env> place = std::nullopt);

  void lose_agent(host_record& host, const std::string& why);

  /// Frees the slot of a worker that is gone, or gives it up.
  void vacate(const worker_record& worker, bool for_good);

  void tick(bool beat);

  void settle();

  void dismiss_agents();

 private:
  bool is_grouped(std::size_t role) const { return ledger && ledger->seats_of(role).is_grouped(); }

  void dismiss_agent(host_record& host);

  void take_in(host_record& host);

  device_assignment outfit_for(const worker_record& worker, bool is_in_gang);

  registry& job_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/scheduler.ipp>
#endif
