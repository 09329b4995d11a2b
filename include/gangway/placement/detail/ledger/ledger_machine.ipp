#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/ledger/group_status.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE group_id ledger_machine::add(reservation group) {
  if (!group.name.empty() && !names_.try_emplace(group.name, last_id_ + 1).second) {
    fail(errc::invalid_argument, "a placement group named {} already exists", excerpt(group.name));
  }
  groups_.emplace(++last_id_, std::move(group));
  waiting_.insert(last_id_);
  has_new_group_ = true;
  return last_id_;
}

GANGWAY_INLINE void ledger_machine::restore(group_id id, reservation group, const placement_status& status) {
  if (!group.name.empty()) names_.emplace(group.name, id);
  group.status = status;
  std::set<std::string> lost;
  for (std::size_t bundle = 0; bundle < group.reserved_ids.size(); ++bundle) {
    const auto& [node, devices] = status.bundles.at(bundle);
    if (cluster.has(node)) {
      group.reserved_ids[bundle] =
          cluster.reserve(cluster.position_of(node), group.request.amounts_of(bundle), devices);
    } else if (!node.empty()) {
      lost.insert(node);
    }
  }
  groups_.emplace(id, std::move(group));
  if (status.state != placement_state::created) waiting_.insert(id);
  for (const std::string& node : lost) evict(node, id);
  must_retry_ = true;
}

GANGWAY_INLINE void ledger_machine::remove(group_id id) {
  auto removed = groups_.extract(id);
  if (!removed) return;
  removed.mapped().release_all(cluster);
  names_.erase(removed.mapped().name);
  must_retry_ |= waiting_.erase(id) > 0;
  changed_.insert(id);
}

GANGWAY_INLINE void ledger_machine::evict(const std::string& node) {
  for (const auto& [id, group] : groups_) evict(node, id);
}

GANGWAY_INLINE void ledger_machine::evict(const std::string& node, group_id id) {
  if (!groups_.contains(id) || !groups_.at(id).on_node_lost(node, cluster)) return;
  waiting_.insert(id);
  changed_.insert(id);
  must_retry_ = true;
}

GANGWAY_INLINE group_id ledger_machine::named(const std::string& name) const {
  const auto found = names_.find(name);
  if (found == names_.end()) fail(errc::out_of_range, "there is no placement group named {}", excerpt(name));
  return found->second;
}

GANGWAY_INLINE const reservation* ledger_machine::find(group_id id) const {
  const auto found = groups_.find(id);
  return found == groups_.end() ? nullptr : &found->second;
}

GANGWAY_INLINE placement_status ledger_machine::status(group_id id) const {
  const reservation* group = find(id);
  return group != nullptr ? group->status : removed("it was removed");
}

GANGWAY_INLINE void ledger_machine::reconcile() {
  const bool retries = std::exchange(must_retry_, false) || cluster.capacity_version() != seen_capacity_version_;
  if (!retries && !has_new_group_) return;
  has_new_group_ = false;
  if (retries) reschedule_all();
  admit_pending(retries);
  seen_capacity_version_ = cluster.capacity_version();
}

GANGWAY_INLINE std::vector<group_id> ledger_machine::waiting_in(placement_state state) const {
  std::vector<group_id> found;
  for (const group_id id : waiting_) {
    if (groups_.at(id).status.state == state) found.push_back(id);
  }
  return found;
}

GANGWAY_INLINE void ledger_machine::reschedule_all() {
  for (bool has_freed = true; has_freed;) {
    for (const group_id id : waiting_in(placement_state::rescheduling)) try_place(id, cluster.free(), false);
    const auto partial = waiting_in(placement_state::rescheduling);
    has_freed = std::ranges::any_of(partial, [&](group_id id) { return break_deadlock(id, partial); });
  }
}

GANGWAY_INLINE bool ledger_machine::break_deadlock(group_id id, const std::vector<group_id>& partial) {
  reservation& group = groups_.at(id);
  if (group.status.outcome != placement_outcome::busy) return false;
  std::vector<node_resources> view = cluster.free_soon();
  if (group.solve_missing(view, cluster).placed()) return false;
  for (const group_id each : partial) groups_.at(each).add_to_view(view, cluster, 1);
  if (!group.solve_all(view).placed()) return false;

  std::vector<group_id> victims;
  for (const group_id other : partial) {
    if (other == id || !groups_.at(other).holds_any()) continue;
    groups_.at(other).add_to_view(view, cluster, -1);
    if (group.solve_all(view).placed()) continue;
    groups_.at(other).add_to_view(view, cluster, 1);
    victims.push_back(other);
  }
  group.add_to_view(view, cluster, -1);
  if (group.holds_any() && !group.solve_missing(view, cluster).placed()) victims.push_back(id);
  for (const group_id victim : victims) {
    groups_.at(victim).release_all(cluster);
    changed_.insert(victim);
  }
  return !victims.empty();
}

GANGWAY_INLINE void ledger_machine::admit_pending(bool retries) {
  std::vector<group_id> ahead = waiting_in(placement_state::rescheduling);
  std::optional<std::vector<node_resources>> unclaimed;
  for (const group_id id : waiting_in(placement_state::pending)) {
    const reservation& group = groups_.at(id);
    if (retries || !group.is_tried) {
      for (const group_id earlier : std::exchange(ahead, {})) {
        if (groups_.at(earlier).status.outcome != placement_outcome::busy) continue;
        groups_.at(earlier).claim(unclaimed ? *unclaimed : unclaimed.emplace(cluster.free()), cluster);
      }
      try_place(id, unclaimed ? *unclaimed : cluster.free(), unclaimed.has_value());
    }
    if (!group.status.placed()) ahead.push_back(id);
    if (group.status.placed() && unclaimed) group.add_to_view(*unclaimed, cluster, -1);
  }
}

GANGWAY_INLINE void ledger_machine::try_place(group_id id, const std::vector<node_resources>& view, bool is_behind) {
  reservation& group = groups_.at(id);
  group.is_tried = true;
  const bool knows_idle = group.when_idle_version == cluster.nodes_version();
  if (knows_idle && !group.when_idle.placed()) return set_outcome(id, group.when_idle.outcome, group.when_idle.reason);
  solution found = group.solve_missing(view, cluster);
  if (found.placed()) {
    group.commit(std::move(found.placements), cluster);
    waiting_.erase(id);
    changed_.insert(id);
    return;
  }
  if (!knows_idle) {
    group.when_idle = group.solve_all(cluster.idle());
    group.when_idle.placements = {};
    group.when_idle_version = cluster.nodes_version();
  }
  if (!group.when_idle.placed()) return set_outcome(id, group.when_idle.outcome, group.when_idle.reason);
  if (found.outcome == placement_outcome::budget_spent) return set_outcome(id, found.outcome, found.reason);
  set_outcome(
      id, placement_outcome::busy,
      (is_behind ? "given what other groups hold or wait for, " : "given what other groups hold, ") + found.reason);
}

GANGWAY_INLINE void ledger_machine::set_outcome(group_id id, placement_outcome outcome, const std::string& reason) {
  placement_status& status = groups_.at(id).status;
  if (status.outcome == outcome && status.reason == reason) return;
  status.outcome = outcome;
  status.reason = reason;
  changed_.insert(id);
}

}  // namespace gangway::detail::placing
