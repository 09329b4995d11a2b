#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <gangway/placement/detail/ledger/ledger_machine.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/placement_group.hpp>
#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

/// Reserves groups of bundles on nodes, with no job around it. Every call is safe from any thread, and has placed all
/// that can be placed when it returns. Destroying it removes its groups.
class ledger {
 public:
  ledger() = default;
  ledger(const ledger&) = delete;
  ledger& operator=(const ledger&) = delete;
  ~ledger() {
    const std::lock_guard lock{state_->mutex};
    for (const auto& [id, news] : std::exchange(state_->news, {}))
      news->update(detail::placing::removed("its ledger is gone"));
  }

  void add_node(node host) {
    state_->change([&](book& groups) { groups.land.add(std::move(host)); });
  }

  /// Groups with a bundle there are placed again. Throws `errc::out_of_range` if there is no such node.
  void remove_node(const std::string& name) {
    state_->change([&](book& groups) {
      require_node(name);
      groups.land.remove(name);
      groups.vacate(name);
    });
  }

  /// What no group holds of a node.
  resource_map available(const std::string& name) const {
    const std::lock_guard lock{state_->mutex};
    require_node(name);
    const auto& land = state_->groups.land;
    resource_map left;
    for (const auto& each : land.free()[land.position_of(name)].pools) {
      left[each.name] = detail::placing::to_amount(each.free);
    }
    return left;
  }

  /// A group that does not fit waits. Throws `errc::invalid_argument` for nonsense, and for a name in use.
  placement_handle create(const placement_request& request) {
    return detail::private_access::make<placement_handle>(add(reservation{request}), request.detached);
  }
  placement_handle create_slices(const slice_request& request) {
    return detail::private_access::make<placement_handle>(add(reservation{request}), request.detached);
  }

  /// Throws `errc::out_of_range` if no group has that name.
  placement_group find(const std::string& name) const {
    const std::lock_guard lock{state_->mutex};
    return detail::private_access::make<placement_group>(state_->news.at(state_->groups.named(name)));
  }

 private:
  using book = detail::placing::book;
  using reservation = detail::placing::reservation;
  using group_status_tracker = detail::placing::group_status_tracker;

  struct state {
    std::mutex mutex;
    book groups;
    std::map<detail::placing::group_id, std::shared_ptr<group_status_tracker>> news;

    template <class Change>
    void change(Change&& apply) {
      const std::lock_guard lock{mutex};
      apply(groups);
      groups.settle();
      for (const auto id : groups.take_changes()) {
        const auto found = news.find(id);
        if (found == news.end()) continue;
        found->second->update(groups.status(id));
        if (groups.find(id) == nullptr) news.erase(found);
      }
    }
  };

  void require_node(const std::string& name) const {
    if (!state_->groups.land.has(name)) detail::fail(errc::out_of_range, "there is no node {}", detail::excerpt(name));
  }

  placement_group add(reservation group) {
    std::shared_ptr<group_status_tracker> news;
    state_->change([&](book& groups) {
      const auto id = groups.add(std::move(group));
      news = state_->news[id] =
          std::make_shared<group_status_tracker>(groups.find(id)->name, [id, weak = std::weak_ptr{state_}] {
            if (const auto alive = weak.lock()) alive->change([id](book& later) { later.remove(id); });
          });
    });
    return detail::private_access::make<placement_group>(std::move(news));
  }

  std::shared_ptr<state> state_ = std::make_shared<state>();
};

}  // namespace gangway
