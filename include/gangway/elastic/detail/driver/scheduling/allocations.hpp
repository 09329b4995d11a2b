#pragma once

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/role_allocator.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/placement/detail/ledger/cluster_resources.hpp>

namespace gangway::detail::control {

/// The driver's ledger: a node for each host whose agent has reported, and a seat for each worker that it has hired.
class placer {
 public:
  explicit placer(registry& job);
  placer(const placer&) = delete;
  placer& operator=(const placer&) = delete;

  placing::book groups;

  const role_seats& seats_of(std::size_t role) const { return roles_[role]; }
  const seat& seat_of(const worker_record& worker) const { return seats_.at(worker.id); }

  /// Throws if the host offers nonsense. Nodes keep the order of the `listed` hosts, whichever agent reports first.
  void add_host(const std::string& name, node offer, const host_list& listed);

  void remove_host(const std::string& name);

  /// A host that is not wanted keeps its workers until they leave, but no group's bundles.
  void update_host(const std::string& name, bool is_wanted, int slots);

  /// Reserves the roles' groups and follows what becomes of them. A worker whose bundle has gone must go too.
  void settle();

  /// Up to `count` seats, on hosts other than the `resting`. A role with no workers gets its minimum or nothing.
  std::vector<seat> take_seats(std::size_t role, std::int64_t count, const std::set<std::string>& resting);

  void give(const worker_record& worker, seat taken) { seats_.emplace(worker.id, std::move(taken)); }
  void give_back(const seat& taken) { groups.land.end(taken.lease); }

  /// In a role with no maximum, only keeping what a worker held prevents its being replaced.
  void unseat(const worker_record& worker, bool for_good);

  /// Within each role that has a group, puts the workers in the order of its bundles. They come by role.
  void sort_by_bundle(std::vector<worker_record*>& workers) const;

  /// How many more workers a role needs to form a group.
  int missing(std::size_t role) const;

  /// Why a role that is short of workers finds no room.
  placing::solution explain(std::size_t role) const;

  /// Whether a role that is short of workers would find room if the others shrank to their minimum.
  bool would_room_help(std::size_t role) const;

 private:
  static bool is_staying(const worker_record& worker) { return worker.at < stage::departing && !worker.leave_by; }

  int staying(std::size_t role) const;

  std::vector<int> workers_by_node(std::size_t role) const;

  /// False, with the job stopped, if a client has taken the group's name.
  bool reserve(std::size_t role);

  registry& job_;
  std::vector<role_seats> roles_;
  std::map<worker_id, seat> seats_;
  std::vector<std::vector<placing::holding_id>> withheld_;  ///< By role: what its unreplaced workers held.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/allocations.ipp>
#endif
