#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>

namespace gangway::detail::control {

/// Reads one message with its length in front. Throws `errc::peer_lost` if the pipe closes or the deadline passes.
std::string read_from_launcher(const descriptor& parent_pipe, deadline until);

/// What a launcher sends to a new agent, on the descriptor that `GANGWAY_AGENT` names. That descriptor then stays open
/// as the parent pipe: when the other end closes, the agent and its workers are killed.
struct bootstrap_message {
  std::string host, key;
  agent_id agent = 0;
  std::vector<std::string> addresses;
  std::optional<resource_map> configured;
  portable_command workers;
  std::string locator;

  auto fields() { return std::tie(host, key, agent, addresses, configured, workers, locator); }

  agent_config config() const {
    return {.host = host,
            .agent = agent,
            .addresses = addresses,
            .secret = secret{key},
            .configured = configured,
            .locator = locator};
  }

  /// The serialized message, with its length in front.
  static std::string encode(const agent_config& config, const command& workers);

  static bootstrap_message read(const descriptor& parent_pipe, deadline until);
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/bootstrap_message.ipp>
#endif
