#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/ledger/group_status.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE group_id book::add(reservation group) {
  if (!group.name.empty() && !names_.try_emplace(group.name, last_id_ + 1).second) {
    fail(errc::invalid_argument, "there is a placement group named {} already", excerpt(group.name));
  }
  groups_.emplace(++last_id_, std::move(group));
  waiting_.insert(last_id_);
  has_newcomer_ = true;
  return last_id_;
}

GANGWAY_INLINE void book::remove(group_id id) {
  auto removed = groups_.extract(id);
  if (!removed) return;
  removed.mapped().let_go_of_all(land);
  names_.erase(removed.mapped().name);
  must_retry_ |= waiting_.erase(id) > 0;
  changed_.insert(id);
}

GANGWAY_INLINE void book::vacate(const std::string& node) {
  for (const auto& [id, group] : groups_) vacate(node, id);
}

GANGWAY_INLINE void book::vacate(const std::string& node, group_id id) {
  if (!groups_.contains(id) || !groups_.at(id).lose(node, land)) return;
  waiting_.insert(id);
  changed_.insert(id);
  must_retry_ = true;
}

GANGWAY_INLINE group_id book::named(const std::string& name) const {
  const auto found = names_.find(name);
  if (found == names_.end()) fail(errc::out_of_range, "there is no placement group named {}", excerpt(name));
  return found->second;
}

GANGWAY_INLINE const reservation* book::find(group_id id) const {
  const auto found = groups_.find(id);
  return found == groups_.end() ? nullptr : &found->second;
}

GANGWAY_INLINE placement_status book::status(group_id id) const {
  const reservation* group = find(id);
  return group != nullptr ? group->status : removed("it was removed");
}

GANGWAY_INLINE void book::settle() {
  const bool retries = std::exchange(must_retry_, false) || land.windfalls() != windfalls_seen_;
  if (!retries && !has_newcomer_) return;
  has_newcomer_ = false;
  if (retries) mend_all();
  admit_pending(retries);
  windfalls_seen_ = land.windfalls();
}

GANGWAY_INLINE std::vector<group_id> book::waiting_in(placement_state state) const {
  std::vector<group_id> found;
  for (const group_id id : waiting_) {
    if (groups_.at(id).status.state == state) found.push_back(id);
  }
  return found;
}

GANGWAY_INLINE void book::mend_all() {
  for (bool has_freed = true; has_freed;) {
    for (const group_id id : waiting_in(placement_state::rescheduling)) attempt(id, land.free(), false);
    const auto broken = waiting_in(placement_state::rescheduling);
    has_freed = std::ranges::any_of(broken, [&](group_id id) { return untangle(id, broken); });
  }
}

GANGWAY_INLINE bool book::untangle(group_id id, const std::vector<group_id>& broken) {
  reservation& group = groups_.at(id);
  if (group.status.outcome != placement_outcome::busy) return false;
  std::vector<stock> view = land.free_soon();
  if (group.complete(view, land).placed()) return false;
  for (const group_id each : broken) groups_.at(each).imagine_gone(view, land, 1);
  if (!group.start_afresh(view).placed()) return false;

  std::vector<group_id> victims;
  for (const group_id other : broken) {
    if (other == id || !groups_.at(other).holds_any()) continue;
    groups_.at(other).imagine_gone(view, land, -1);
    if (group.start_afresh(view).placed()) continue;
    groups_.at(other).imagine_gone(view, land, 1);
    victims.push_back(other);
  }
  group.imagine_gone(view, land, -1);
  if (group.holds_any() && !group.complete(view, land).placed()) victims.push_back(id);
  for (const group_id victim : victims) {
    groups_.at(victim).let_go_of_all(land);
    changed_.insert(victim);
  }
  return !victims.empty();
}

GANGWAY_INLINE void book::admit_pending(bool retries) {
  std::vector<group_id> ahead = waiting_in(placement_state::rescheduling);
  std::optional<std::vector<stock>> unclaimed;
  for (const group_id id : waiting_in(placement_state::pending)) {
    const reservation& group = groups_.at(id);
    if (retries || !group.is_tried) {
      for (const group_id earlier : std::exchange(ahead, {})) {
        if (groups_.at(earlier).status.outcome != placement_outcome::busy) continue;
        groups_.at(earlier).claim(unclaimed ? *unclaimed : unclaimed.emplace(land.free()), land);
      }
      attempt(id, unclaimed ? *unclaimed : land.free(), unclaimed.has_value());
    }
    if (!group.status.placed()) ahead.push_back(id);
    if (group.status.placed() && unclaimed) group.imagine_gone(*unclaimed, land, -1);
  }
}

GANGWAY_INLINE void book::attempt(group_id id, const std::vector<stock>& view, bool is_behind) {
  reservation& group = groups_.at(id);
  group.is_tried = true;
  const bool knows_idle = group.idle_layout == land.layout();
  if (knows_idle && !group.when_idle.placed()) return explain(id, group.when_idle.outcome, group.when_idle.reason);
  solution found = group.complete(view, land);
  if (found.placed()) {
    group.accept(std::move(found.berths), land);
    waiting_.erase(id);
    changed_.insert(id);
    return;
  }
  if (!knows_idle) {
    group.when_idle = group.start_afresh(land.idle());
    group.when_idle.berths = {};
    group.idle_layout = land.layout();
  }
  if (!group.when_idle.placed()) return explain(id, group.when_idle.outcome, group.when_idle.reason);
  if (found.outcome == placement_outcome::budget_spent) return explain(id, found.outcome, found.reason);
  explain(id, placement_outcome::busy,
          fmt::format("beside what others hold{}, {}", is_behind ? " or wait for" : "", found.reason));
}

GANGWAY_INLINE void book::explain(group_id id, placement_outcome outcome, const std::string& reason) {
  placement_status& status = groups_.at(id).status;
  if (status.outcome == outcome && status.reason == reason) return;
  status.outcome = outcome;
  status.reason = reason;
  changed_.insert(id);
}

}  // namespace gangway::detail::placing
