#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/ledger.hpp>

namespace gangway {

GANGWAY_INLINE ledger::~ledger() {
  const std::lock_guard lock{state_->mutex};
  for (const auto& [id, news] : std::exchange(state_->news, {}))
    news->update(detail::placing::removed("its ledger is gone"));
}

GANGWAY_INLINE void ledger::add_node(node host) {
  state_->change([&](book& groups) { groups.land.add(std::move(host)); });
}

GANGWAY_INLINE void ledger::remove_node(const std::string& name) {
  state_->change([&](book& groups) {
    require_node(name);
    groups.land.remove(name);
    groups.vacate(name);
  });
}

GANGWAY_INLINE resource_map ledger::available(const std::string& name) const {
  const std::lock_guard lock{state_->mutex};
  require_node(name);
  const auto& land = state_->groups.land;
  resource_map left;
  for (const auto& each : land.free()[land.position_of(name)].pools) {
    left[each.name] = detail::placing::to_amount(each.free);
  }
  return left;
}

GANGWAY_INLINE placement_handle ledger::create(const placement_request& request) {
  return detail::private_access::make<placement_handle>(add(reservation{request}), request.detached);
}

GANGWAY_INLINE placement_handle ledger::create_slices(const slice_request& request) {
  return detail::private_access::make<placement_handle>(add(reservation{request}), request.detached);
}

GANGWAY_INLINE placement_group ledger::find(const std::string& name) const {
  const std::lock_guard lock{state_->mutex};
  return detail::private_access::make<placement_group>(state_->news.at(state_->groups.named(name)));
}

GANGWAY_INLINE void ledger::require_node(const std::string& name) const {
  if (!state_->groups.land.has(name)) detail::fail(errc::out_of_range, "there is no node {}", detail::excerpt(name));
}

GANGWAY_INLINE placement_group ledger::add(reservation group) {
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

}  // namespace gangway
