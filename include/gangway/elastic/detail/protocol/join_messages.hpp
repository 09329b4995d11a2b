#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/placement/node.hpp>

/// The parts of the protocol that bring agents to hosts. A host that joins by itself has a link beside its agent's:
///
///     host_offer -> welcome, host_terms -> (start_agent -> stop_agent)... -> goodbye
namespace gangway::detail::control {

/// Agents are numbered from 1, in order of age. A number is never used again.
using agent_id = std::uint32_t;

/// One way from a host to the driver.
struct route {
  std::string driver;  ///< The IP address that answered.
  std::uint16_t port = 0;
  std::string own;  ///< The host's IP address on that way.

  std::string address() const { return join_address(driver, port); }
  auto fields() { return std::tie(driver, port, own); }
};

/// What of a `command` means the same on another host.
struct portable_command {
  std::string program, folder;
  std::vector<std::string> arguments;
  std::map<std::string, std::optional<std::string>> environment;

  static portable_command of(const command& what) {
    return {what.program, what.folder, what.arguments, what.environment};
  }
  std::optional<std::string> run_id() const {
    const auto found = environment.find("TORCHELASTIC_RUN_ID");
    return found == environment.end() ? std::nullopt : found->second;
  }
  command local() const { return {program, arguments, environment, folder}; }
  auto fields() { return std::tie(program, folder, arguments, environment); }
};

struct start_agent {
  agent_id agent = 0;
  std::string host;
  std::optional<resource_map> configured;  ///< Set if it is to probe.
  auto fields() { return std::tie(agent, host, configured); }
};

/// Ends the agent and all that it started, in whatever state they are.
struct stop_agent {
  agent_id agent = 0;
  bool made_contact = true;
  auto fields() { return std::tie(agent, made_contact); }
};

struct join_request {
  std::string name;
  int slots = 0;
  auto fields() { return std::tie(name, slots); }
};

struct join_reply {
  std::vector<std::string> addresses;  ///< All of the driver's.
  portable_command workers;
  auto fields() { return std::tie(addresses, workers); }
};

struct agent_ended {
  agent_id agent = 0;
  std::string how;  ///< Continues "the agent".
  auto fields() { return std::tie(agent, how); }
};

}  // namespace gangway::detail::control
