#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/codec.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>

namespace gangway::detail::control {

/// What a launcher sends a new agent, on the descriptor that `GANGWAY_AGENT` names. That descriptor is also the leash:
/// the agent and its workers end when the other end closes.
struct agent_brief {
  std::string host, key;
  agent_id agent = 0;
  std::vector<std::string> addresses;
  std::optional<resource_map> configured;
  portable_command workers;

  auto fields() { return std::tie(host, key, agent, addresses, configured, workers); }

  agent_config ticket() const { return {host, agent, addresses, secret{key}, configured}; }

  static std::string write(const agent_config& ticket, const command& workers);

  static agent_brief read(const descriptor& source, deadline until);
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/bootstrap_message.ipp>
#endif
