#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/protocol/driver_session.hpp>
#include <gangway/placement/detail/ledger/group_status.hpp>

namespace gangway::detail::control {

/// A `placement_client`'s side of the protocol, with no I/O and no clock.
class placement_client_machine {
 public:
  using news = std::shared_ptr<placing::group_status_tracker>;

  /// Gives what any thread may call to remove a group.
  std::function<std::function<void()>(std::uint64_t)> remover_of;

  placement_client_machine(clock::time_point now, client_hello hello, duration patience)
      : link_{now, hello, patience} {}

  void receive(clock::time_point now, const message& what) {
    link_.receive(now, what);
    if (ending()) return abandon();
    if (const auto* update = std::get_if<group_update>(&what)) take(*update);
    if (const auto* answer = std::get_if<create_group_reply>(&what); answer != nullptr && !asked_.empty())
      take(*answer);
  }

  void tick(clock::time_point now) {
    if (link_.tick(now)) link_.send(heartbeat{});
    if (ending()) abandon();
  }

  void disconnected(wire_error cause) {
    link_.end(std::move(cause));
    abandon();
  }

  std::future<news> ask(create_group_request order, std::string name) {
    if (ending()) throw ending()->raised();
    link_.send(std::move(order));
    return asked_.emplace_back(question{std::move(name)}).answer.get_future();
  }

  void remove(std::uint64_t group) {
    if (!groups_.contains(group)) return;
    link_.send(remove_group_request{group});
    take(group_update{group, placing::removed("it was removed")});
  }

  clock::time_point next_tick() const { return link_.next_tick(); }
  std::vector<message> take_messages() { return link_.take_messages(); }
  const std::optional<session_config>& terms() const { return link_.terms(); }
  const std::optional<wire_error>& ending() const { return link_.ending(); }

 private:
  struct question {
    std::string name;
    std::promise<news> answer;
  };

  void take(const group_update& update) {
    const auto found = groups_.find(update.group);
    if (found == groups_.end()) return;
    found->second->update(update.status);
    if (update.status.state == placement_state::removed) groups_.erase(found);
  }

  void take(const create_group_reply& given) {
    question asked = std::move(asked_.front());
    asked_.pop_front();
    if (given.refusal) return asked.answer.set_exception(std::make_exception_ptr(given.refusal->raised()));
    news& known = groups_[given.group.group];
    if (!known) known = std::make_shared<placing::group_status_tracker>(asked.name, remover_of(given.group.group));
    known->update(given.group.status);
    asked.answer.set_value(known);
  }

  void abandon() {
    for (question& each : std::exchange(asked_, {})) {
      each.answer.set_exception(std::make_exception_ptr(ending()->raised()));
    }
    for (const auto& [id, group] : std::exchange(groups_, {})) group->update(placing::removed(ending()->message));
  }

  driver_session link_;
  std::deque<question> asked_;
  std::map<std::uint64_t, news> groups_;
};

}  // namespace gangway::detail::control
