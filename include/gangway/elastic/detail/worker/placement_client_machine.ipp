#pragma once

#include <gangway/elastic/detail/worker/placement_client_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE placement_client_machine::placement_client_machine(clock::time_point now, client_hello hello,
                                                                  duration timeout, bool may_fail_over)
    : session_{now, hello, timeout, may_fail_over}, hello_{std::move(hello)} {}

GANGWAY_INLINE void placement_client_machine::receive(clock::time_point now, const message& what) {
  session_.receive(now, what);
  if (end_cause()) return fail_pending_and_drop_groups();
  if (const auto* update = std::get_if<group_update>(&what)) {
    on_update(*update);
    if (update->status.state == placement_state::removed) {
      hello_.groups.erase(update->group);
      removed_.erase(update->group);
    }
  }
  const auto* reply = std::get_if<create_group_reply>(&what);
  if (reply != nullptr && !pending_.empty()) on_reply(*reply);
}

GANGWAY_INLINE void placement_client_machine::tick(clock::time_point now) {
  if (session_.tick(now)) session_.send(heartbeat{});
  if (end_cause()) fail_pending_and_drop_groups();
}

GANGWAY_INLINE void placement_client_machine::disconnected(wire_error cause) {
  session_.disconnected(std::move(cause));
  if (end_cause()) fail_pending_and_drop_groups();
}

GANGWAY_INLINE void placement_client_machine::attach(clock::time_point /*now*/, const std::vector<route>& /*routes*/) {
  session_.attach(hello_);
  for (const std::uint64_t group : removed_) session_.send(remove_group_request{group});
  for (const pending_request& each : pending_) session_.send(each.what);
}

GANGWAY_INLINE std::future<placement_client_machine::tracker> placement_client_machine::request(
    create_group_request what, std::string name) {
  if (end_cause()) throw end_cause()->to_error();
  session_.send(what);
  return pending_.emplace_back(pending_request{std::move(what), std::move(name)}).reply.get_future();
}

GANGWAY_INLINE void placement_client_machine::remove(std::uint64_t group) {
  if (!groups_.contains(group)) return;
  session_.send(remove_group_request{group});
  removed_.insert(group);
  on_update(group_update{group, placing::removed("it was removed")});
}

GANGWAY_INLINE void placement_client_machine::on_update(const group_update& update) {
  const auto found = groups_.find(update.group);
  if (found == groups_.end()) return;
  found->second->update(update.status);
  if (update.status.state == placement_state::removed) groups_.erase(found);
}

GANGWAY_INLINE void placement_client_machine::on_reply(const create_group_reply& reply) {
  pending_request pending = std::move(pending_.front());
  pending_.pop_front();
  if (reply.refusal) return pending.reply.set_exception(std::make_exception_ptr(reply.refusal->to_error()));
  hello_.groups[reply.group.group] |= reply.is_owned;
  tracker& known = groups_[reply.group.group];
  if (!known) {
    known = std::make_shared<placing::group_status_tracker>(pending.name,
                                                            std::bind_front(remove_from_any_thread, reply.group.group));
  }
  known->update(reply.group.status);
  pending.reply.set_value(known);
}

GANGWAY_INLINE void placement_client_machine::fail_pending_and_drop_groups() {
  for (pending_request& each : std::exchange(pending_, {})) {
    each.reply.set_exception(std::make_exception_ptr(end_cause()->to_error()));
  }
  for (const auto& [id, group] : std::exchange(groups_, {})) group->update(placing::removed(end_cause()->message));
}

}  // namespace gangway::detail::control
