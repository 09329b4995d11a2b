#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/scheduler.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Takes in the hosts that join by themselves. To the rest of the driver it is their discovery and their launcher.
class host_desk {
 public:
  /// With an `own_host`, discovery lists those that may join. Otherwise they come on top of what it lists.
  host_desk(registry& job, staffing& staff, std::string own_host);

  void discovered(const host_list& found);

  /// Gives the reason, if it is refused.
  std::optional<wire_error> admit(connection_id link, const join_request& offer);

  void receive(connection_id link, const message& what);

  void closed(connection_id link);

  void tick(bool beat);

  /// Turns the starting or stopping of a joined host's agent into a message to that host.
  void divert(effect& order);

  void conclude(const std::optional<wire_error>& failure);

 private:
  struct joined_host {
    host offer;
    clock::time_point heard;
    agent_id agent = 0;
    bool is_leaving = false;
  };

  void lose(agent_id agent, const std::string& why);

  bool is_usable(const host& listed) const;

  void publish();

  registry& job_;
  staffing& staff_;
  std::string own_host_;
  host_list listed_;
  std::map<connection_id, joined_host> joined_;
  std::map<std::string, connection_id> links_;  ///< By name, in lower case.
  std::map<agent_id, connection_id> agents_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/services/join_service.ipp>
#endif
