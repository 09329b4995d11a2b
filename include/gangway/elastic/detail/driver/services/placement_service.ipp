#pragma once

#include <gangway/elastic/detail/driver/services/placement_service.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void client_desk::receive(connection_id link, const message& what) {
  const auto found = clients_.find(link);
  if (found == clients_.end()) return;
  found->second.heard = job_.now;
  if (const auto* order = std::get_if<create_group_request>(&what)) answer(link, found->second, *order);
  // The remover is told too, since it may have found the group again while its removal was on the way.
  if (const auto* removal = std::get_if<remove_group_request>(&what)) ledger_.groups.remove(removal->group);
}

GANGWAY_INLINE void client_desk::closed(connection_id link) {
  auto gone = clients_.extract(link);
  if (!gone) return;
  for (const auto& [id, is_own] : std::map{gone.mapped().groups}) {
    forget(link, gone.mapped(), id);
    if (is_own) ledger_.groups.remove(id);
  }
}

GANGWAY_INLINE void client_desk::tick(bool beat) {
  std::vector<connection_id> silent;
  for (const auto& [link, each] : clients_) {
    if (job_.now - each.heard >= job_.options.heartbeat_timeout) silent.push_back(link);
    if (beat) job_.tell(link, heartbeat{});
  }
  for (const connection_id link : silent) {
    closed(link);
    job_.effects.emplace_back(close_connection{link});
  }
}

GANGWAY_INLINE bool client_desk::settle() {
  publish();
  const std::uint64_t windfalls = ledger_.groups.land.windfalls();
  const bool has_windfall = std::exchange(windfalls_seen_, windfalls) != windfalls;
  return std::exchange(concerns_job_, false) || has_windfall;
}

GANGWAY_INLINE void client_desk::answer(connection_id link, client& asker, const create_group_request& order) {
  placing::book& groups = ledger_.groups;
  try {
    const auto [id, is_own] =
        std::visit(overloaded{[&](const std::string& name) { return std::pair{groups.named(name), false}; },
                              [&](const auto& request) {
                                return std::pair{groups.add(placing::reservation{request}), !request.detached};
                              }},
                   order.what);
    publish();
    asker.groups.emplace(id, is_own);
    watchers_[id].insert(link);
    job_.tell(link, create_group_reply{.group = {id, groups.status(id)}});
  } catch (const error& refused) {
    job_.tell(link, create_group_reply{.refusal = wire_error::of(refused)});
  }
}

GANGWAY_INLINE void client_desk::forget(connection_id link, client& watcher, placing::group_id id) {
  if (watcher.groups.erase(id) == 0) return;
  watchers_.at(id).erase(link);
  if (watchers_.at(id).empty()) watchers_.erase(id);
}

GANGWAY_INLINE void client_desk::publish() {
  ledger_.groups.settle();
  for (const placing::group_id id : ledger_.groups.take_changes()) {
    const bool is_removed = ledger_.groups.find(id) == nullptr;
    see_to_roles(id, is_removed);
    if (!watchers_.contains(id)) continue;
    for (const connection_id link : std::set{watchers_.at(id)}) {
      job_.tell(link, group_update{id, ledger_.groups.status(id)});
      if (is_removed) forget(link, clients_.at(link), id);
    }
  }
}

GANGWAY_INLINE void client_desk::see_to_roles(placing::group_id id, bool is_removed) {
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    if (ledger_.seats_of(role).group_id() != id || job_.roles[role].finished) continue;
    concerns_job_ = true;
    if (!is_removed) continue;
    job_.stop(wire_error{errc::revoked,
                         fmt::format("the placement group of role {} was removed", job_.roles[role].sizes.name)});
  }
}

}  // namespace gangway::detail::control
