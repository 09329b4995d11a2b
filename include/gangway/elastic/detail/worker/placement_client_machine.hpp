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

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>
#include <gangway/placement/detail/ledger/group_status.hpp>

namespace gangway::detail::control {

/// A `placement_client`'s side of the protocol, with no I/O and no clock.
class placement_client_machine {
 public:
  using news = std::shared_ptr<placing::group_status_tracker>;

  /// Gives what any thread may call to remove a group.
  std::function<std::function<void()>(std::uint64_t)> remover_of;

  placement_client_machine(clock::time_point now, client_hello hello, duration patience);

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);

  void disconnected(wire_error cause);

  std::future<news> ask(create_group_request order, std::string name);

  void remove(std::uint64_t group);

  clock::time_point next_tick() const { return link_.next_tick(); }
  std::vector<message> take_messages() { return link_.take_messages(); }
  const std::optional<session_config>& terms() const { return link_.terms(); }
  const std::optional<wire_error>& ending() const { return link_.ending(); }

 private:
  struct question {
    std::string name;
    std::promise<news> answer;
  };

  void take(const group_update& update);

  void take(const create_group_reply& given);

  void abandon();

  driver_session link_;
  std::deque<question> asked_;
  std::map<std::uint64_t, news> groups_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/placement_client_machine.ipp>
#endif
