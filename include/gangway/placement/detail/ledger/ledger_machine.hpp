#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/ledger/reservation.hpp>

namespace gangway::detail::placing {

/// Counts from 1 in order of creation, and is never reused.
using group_id = std::uint64_t;

/// The ledger's state machine: the queue of placement groups and their reservations, with no I/O, threads or clock.
/// Make any changes, then call `reconcile`. No operation contacts a node, so none can hang or end half done.
class ledger_machine {
 public:
  cluster_resources cluster;

  group_id add(reservation group);

  /// Adds a group as another ledger had it. Its bundles on nodes that this one lacks are lost.
  void restore(group_id id, reservation group, const placement_status& status);

  group_id last_id() const { return last_id_; }
  void skip_ids_to(group_id last) { last_id_ = last; }

  void remove(group_id id);

  /// Evicts the bundles of every group, or of one, from a node that has been closed or removed.
  void evict(const std::string& node);
  void evict(const std::string& node, group_id id);

  /// Throws `errc::out_of_range` if no group has that name.
  group_id named(const std::string& name) const;

  const reservation* find(group_id id) const;

  placement_status status(group_id id) const;

  /// Places every group that fits: first those that have lost a node, then the pending ones, oldest first.
  void reconcile();

  /// The groups whose status has changed since the last call.
  std::set<group_id> take_changes() { return std::exchange(changed_, {}); }

 private:
  std::vector<group_id> waiting_in(placement_state state) const;

  void reschedule_all();

  /// Partially placed groups can deadlock, each holding what another needs. If group `id` would fit without the bundles
  /// of the `partial` groups, its own included, this releases as few of them as needed, youngest first. True if it did.
  bool break_deadlock(group_id id, const std::vector<group_id>& partial);

  /// A group never gets resources that one ahead of it in the queue could use, so large groups do not starve.
  void admit_pending(bool retries);

  void try_place(group_id id, const std::vector<node_resources>& view, bool is_behind);

  void set_outcome(group_id id, placement_outcome outcome, const std::string& reason);

  std::map<group_id, reservation> groups_;
  std::map<std::string, group_id> names_;
  std::set<group_id> waiting_, changed_;
  group_id last_id_ = 0;
  std::uint64_t seen_capacity_version_ = 0;
  bool must_retry_ = false;
  bool has_new_group_ = false;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/ledger/ledger_machine.ipp>
#endif
