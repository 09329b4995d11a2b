#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/ledger/group_status.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>
#include <gangway/placement/ledger.hpp>

namespace gangway {

struct ledger::state : std::enable_shared_from_this<state> {
  using tracker = detail::placing::group_status_tracker;

  std::mutex mutex;  ///< Held during every call below.
  detail::placing::ledger_machine groups;
  std::map<detail::placing::group_id, std::shared_ptr<tracker>> trackers;

  /// Places the groups that now fit, and publishes each status that has changed.
  void reconcile() {
    groups.reconcile();
    for (const auto id : groups.take_changes()) {
      const auto found = trackers.find(id);
      if (found == trackers.end()) continue;
      found->second->update(groups.status(id));
      if (groups.find(id) == nullptr) trackers.erase(found);
    }
  }

  void require_node(const std::string& name) const {
    if (!groups.cluster.has(name))
      detail::fail(errc::out_of_range, "the ledger has no node named {}", detail::excerpt(name));
  }

  placement_handle add(detail::placing::reservation group, bool detached) {
    const auto id = groups.add(std::move(group));
    const auto remove = [id, weak = weak_from_this()] {
      const auto self = weak.lock();
      if (!self) return;
      const std::lock_guard lock{self->mutex};
      self->groups.remove(id);
      self->reconcile();
    };
    auto added = trackers[id] = std::make_shared<tracker>(groups.find(id)->name, remove);
    reconcile();
    return detail::private_access::make<placement_handle>(
        detail::private_access::make<placement_group>(std::move(added)), detached);
  }
};

GANGWAY_INLINE ledger::ledger() : state_{std::make_shared<state>()} {}

GANGWAY_INLINE ledger::~ledger() {
  const std::lock_guard lock{state_->mutex};
  for (const auto& [id, tracker] : std::exchange(state_->trackers, {})) {
    tracker->update(detail::placing::removed("its ledger was destroyed"));
  }
}

GANGWAY_INLINE void ledger::add_node(node host) {
  const std::lock_guard lock{state_->mutex};
  state_->groups.cluster.add(std::move(host));
  state_->reconcile();
}

GANGWAY_INLINE void ledger::remove_node(const std::string& name) {
  const std::lock_guard lock{state_->mutex};
  state_->require_node(name);
  state_->groups.cluster.remove(name);
  state_->groups.evict(name);
  state_->reconcile();
}

GANGWAY_INLINE resource_map ledger::available(const std::string& name) const {
  const std::lock_guard lock{state_->mutex};
  state_->require_node(name);
  const auto& cluster = state_->groups.cluster;
  resource_map left;
  for (const auto& each : cluster.free()[cluster.position_of(name)].pools) {
    left[each.name] = detail::placing::to_amount(each.free);
  }
  return left;
}

GANGWAY_INLINE placement_handle ledger::create(const placement_request& request) {
  detail::placing::reservation group{request};
  const std::lock_guard lock{state_->mutex};
  return state_->add(std::move(group), request.detached);
}

GANGWAY_INLINE placement_handle ledger::create_slices(const slice_request& request) {
  detail::placing::reservation group{request};
  const std::lock_guard lock{state_->mutex};
  return state_->add(std::move(group), request.detached);
}

GANGWAY_INLINE placement_group ledger::find(const std::string& name) const {
  const std::lock_guard lock{state_->mutex};
  return detail::private_access::make<placement_group>(state_->trackers.at(state_->groups.named(name)));
}

}  // namespace gangway
