#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>
#include <gangway/placement/detail/ledger/group_status.hpp>

namespace gangway::detail::control {

/// A `placement_client`'s side of the control protocol, as a state machine with no I/O and no clock.
class placement_client_machine {
 public:
  using tracker = std::shared_ptr<placing::group_status_tracker>;

  /// What `placement_group::remove` calls. It must lock this machine and call `remove`, and may outlive the machine.
  std::function<void(std::uint64_t)> remove_from_any_thread;

  placement_client_machine(clock::time_point now, client_hello hello, duration timeout, bool may_fail_over = false);

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);

  void disconnected(wire_error cause);

  /// Another driver has taken over. The groups carry on, and requests that have had no answer are repeated.
  void attach(clock::time_point now, const std::vector<route>& routes);
  bool is_detached() const { return session_.is_detached(); }

  std::future<tracker> request(create_group_request what, std::string name);

  void remove(std::uint64_t group);

  clock::time_point next_tick() const { return session_.next_tick(); }
  std::vector<message> take_messages() { return session_.take_messages(); }
  const std::optional<session_config>& config() const { return session_.config(); }
  const std::optional<wire_error>& end_cause() const { return session_.end_cause(); }

 private:
  struct pending_request {
    create_group_request what;
    std::string name;
    std::promise<tracker> reply;
  };

  void on_update(const group_update& update);

  void on_reply(const create_group_reply& reply);

  void fail_pending_and_drop_groups();

  driver_session session_;
  std::deque<pending_request> pending_;  ///< Oldest first, which is the order of the replies.
  std::map<std::uint64_t, tracker> groups_;
  client_hello hello_;
  std::set<std::uint64_t> removed_;  ///< Until the driver has confirmed it.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/placement_client_machine.ipp>
#endif
