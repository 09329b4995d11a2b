#pragma once

#include <gangway/elastic/detail/worker/placement_client_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE placement_client_machine::placement_client_machine(clock::time_point now, client_hello hello,
                                                                  duration patience)
    : link_{now, hello, patience} {}

GANGWAY_INLINE void placement_client_machine::receive(clock::time_point now, const message& what) {
  link_.receive(now, what);
  if (ending()) return abandon();
  if (const auto* update = std::get_if<group_update>(&what)) take(*update);
  if (const auto* answer = std::get_if<create_group_reply>(&what); answer != nullptr && !asked_.empty()) take(*answer);
}

GANGWAY_INLINE void placement_client_machine::tick(clock::time_point now) {
  if (link_.tick(now)) link_.send(heartbeat{});
  if (ending()) abandon();
}

GANGWAY_INLINE void placement_client_machine::disconnected(wire_error cause) {
  link_.end(std::move(cause));
  abandon();
}

GANGWAY_INLINE std::future<placement_client_machine::news> placement_client_machine::ask(create_group_request order,
                                                                                         std::string name) {
  if (ending()) throw ending()->raised();
  link_.send(std::move(order));
  return asked_.emplace_back(question{std::move(name)}).answer.get_future();
}

GANGWAY_INLINE void placement_client_machine::remove(std::uint64_t group) {
  if (!groups_.contains(group)) return;
  link_.send(remove_group_request{group});
  take(group_update{group, placing::removed("it was removed")});
}

GANGWAY_INLINE void placement_client_machine::take(const group_update& update) {
  const auto found = groups_.find(update.group);
  if (found == groups_.end()) return;
  found->second->update(update.status);
  if (update.status.state == placement_state::removed) groups_.erase(found);
}

GANGWAY_INLINE void placement_client_machine::take(const create_group_reply& given) {
  question asked = std::move(asked_.front());
  asked_.pop_front();
  if (given.refusal) return asked.answer.set_exception(std::make_exception_ptr(given.refusal->raised()));
  news& known = groups_[given.group.group];
  if (!known) known = std::make_shared<placing::group_status_tracker>(asked.name, remover_of(given.group.group));
  known->update(given.group.status);
  asked.answer.set_value(known);
}

GANGWAY_INLINE void placement_client_machine::abandon() {
  for (question& each : std::exchange(asked_, {})) {
    each.answer.set_exception(std::make_exception_ptr(ending()->raised()));
  }
  for (const auto& [id, group] : std::exchange(groups_, {})) group->update(placing::removed(ending()->message));
}

}  // namespace gangway::detail::control
