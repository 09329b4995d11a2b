#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/overloaded.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/elastic/detail/driver/services/placement_service.hpp>
#include <gangway/elastic/detail/protocol/field_lists.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void placement_service::admit(connection_id connection, const client_hello& hello) {
  client& admitted = clients_[connection];
  admitted.last_heard = job_.now;
  for (const auto& [id, is_owned] : hello.groups) {
    reply(connection, group_update{id, ledger_.groups.status(id)});
    if (ledger_.groups.find(id) == nullptr) continue;
    admitted.groups.emplace(id, is_owned);
    watchers_[id].insert(connection);
    if (is_owned) unclaimed_.erase(id);
  }
}

GANGWAY_INLINE void placement_service::on_message(connection_id connection, const message& what) {
  const auto found = clients_.find(connection);
  if (found == clients_.end()) return;
  found->second.last_heard = job_.now;
  if (const auto* creation = std::get_if<create_group_request>(&what)) on_create(connection, found->second, *creation);
  // The sender is notified too: it may have looked the group up again while its request was in flight.
  if (const auto* removal = std::get_if<remove_group_request>(&what)) ledger_.groups.remove(removal->group);
}

GANGWAY_INLINE void placement_service::on_closed(connection_id connection) {
  auto gone = clients_.extract(connection);
  if (!gone) return;
  for (const auto& [id, is_owned] : std::map{gone.mapped().groups}) {
    unwatch(connection, gone.mapped(), id);
    if (is_owned) ledger_.groups.remove(id);
  }
}

GANGWAY_INLINE void placement_service::tick(bool send_heartbeats) {
  if (job_.now >= claim_by_) {
    for (const placing::group_id id : std::exchange(unclaimed_, {})) ledger_.groups.remove(id);
  }
  std::vector<connection_id> silent;
  for (const auto& [connection, each] : clients_) {
    if (job_.now - each.last_heard >= job_.options.heartbeat_timeout) silent.push_back(connection);
    if (send_heartbeats) job_.effects.send(connection, heartbeat{});
  }
  for (const connection_id connection : silent) {
    on_closed(connection);
    job_.effects.close(connection);
  }
}

GANGWAY_INLINE bool placement_service::reconcile() {
  publish_changes();
  const std::uint64_t version = ledger_.groups.cluster.capacity_version();
  const bool has_new_capacity = std::exchange(seen_capacity_, version) != version;
  return std::exchange(needs_scheduling_, false) || has_new_capacity;
}

GANGWAY_INLINE void placement_service::add_to(job_record& record) const {
  record.last_group = ledger_.groups.last_id();
  const auto add = [&](placing::group_id id, std::optional<create_group_request> request) {
    if (const placing::reservation* group = ledger_.groups.find(id))
      record.groups.push_back({id, std::move(request), group->status});
  };
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    add(record.roles[role].group = ledger_.allocator_of(role).group_id(), std::nullopt);
  }
  for (const auto& [id, request] : requests_) add(id, request);
}

GANGWAY_INLINE void placement_service::restore(const job_record& record) {
  ledger_.groups.skip_ids_to(record.last_group);
  claim_by_ = job_.now + job_.options.heartbeat_timeout;
  for (const recorded_group& each : record.groups) {
    if (!each.request) {
      const auto role = std::ranges::find(record.roles, each.id, &recorded_role::group) - record.roles.begin();
      ledger_.allocator_of(role).restore_group(each.id, each.status);
      continue;
    }
    requests_.emplace(each.id, *each.request);
    const auto restore_group = [&](const auto& wanted) {
      ledger_.groups.restore(each.id, placing::reservation{wanted}, each.status);
      if (!wanted.detached) unclaimed_.insert(each.id);
    };
    std::visit(overloaded{[](const std::string& /*name*/) {}, restore_group}, each.request->what);
  }
}

GANGWAY_INLINE void placement_service::on_create(connection_id connection, client& sender,
                                                 const create_group_request& request) {
  placing::ledger_machine& groups = ledger_.groups;
  const bool is_new = !std::holds_alternative<std::string>(request.what);
  try {
    const auto [id, is_owned] = std::visit(
        overloaded{
            [&](const std::string& name) { return std::pair{groups.named(name), false}; },
            [&](const auto& wanted) { return std::pair{groups.add(placing::reservation{wanted}), !wanted.detached}; }},
        request.what);
    if (is_new) requests_.emplace(id, request);
    publish_changes();
    const std::size_t bytes = is_new ? serialize(recorded_group{id, request, groups.status(id)}).size() : 0;
    if (bytes > record_room_) {
      groups.remove(id);
      fail(errc::out_of_range,
           "the placement group needs {} bytes in the job's record in etcd or Kubernetes, and {} are left: remove "
           "other groups, or use fewer bundles",
           bytes, record_room_);
    }
    record_room_ -= bytes;
    sender.groups.emplace(id, is_owned);
    watchers_[id].insert(connection);
    reply(connection, create_group_reply{.group = {id, groups.status(id)}, .is_owned = is_owned});
  } catch (const error& rejection) {
    reply(connection, create_group_reply{.refusal = wire_error::of(rejection)});
  }
}

GANGWAY_INLINE void placement_service::unwatch(connection_id connection, client& watcher, placing::group_id id) {
  if (watcher.groups.erase(id) == 0) return;
  watchers_.at(id).erase(connection);
  if (watchers_.at(id).empty()) watchers_.erase(id);
}

GANGWAY_INLINE void placement_service::publish_changes() {
  ledger_.groups.reconcile();
  for (const placing::group_id id : ledger_.groups.take_changes()) {
    const bool is_removed = ledger_.groups.find(id) == nullptr;
    notify_roles(id, is_removed);
    if (is_removed) requests_.erase(id);
    if (!watchers_.contains(id)) continue;
    for (const connection_id connection : std::set{watchers_.at(id)}) {
      reply(connection, group_update{id, ledger_.groups.status(id)});
      if (is_removed) unwatch(connection, clients_.at(connection), id);
    }
  }
}

GANGWAY_INLINE void placement_service::notify_roles(placing::group_id id, bool is_removed) {
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    if (ledger_.allocator_of(role).group_id() != id || job_.roles[role].finished) continue;
    needs_scheduling_ = true;
    if (!is_removed) continue;
    job_.stop(wire_error{errc::revoked,
                         fmt::format("the placement group of role {} was removed", job_.roles[role].config.name)});
  }
}

}  // namespace gangway::detail::control
