// The control messages that start agents on hosts. A host that joins by itself has its own connection to the driver,
// separate from its agent's:
//
//     join_request -> session_config, join_reply -> (start_agent -> stop_agent)... -> goodbye
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/elastic/detail/protocol/ids.hpp>
#include <gangway/elastic/gang_node.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/placement/node.hpp>

namespace gangway::detail::control {

/// A network path from a host to the driver.
struct route {
  std::string driver;  ///< The driver's IP address.
  std::uint16_t port = 0;
  std::string own;  ///< The host's IP address on this path.

  std::string address() const { return join_address(driver, port); }
  auto fields() { return std::tie(driver, port, own); }
};

/// The parts of a `command` that mean the same on another host.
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
  std::optional<resource_map> configured;  ///< The host's configured resources. Set if the agent must probe.
  auto fields() { return std::tie(agent, host, configured); }
};

/// Stops the agent and every process that it started, whatever their state.
struct stop_agent {
  agent_id agent = 0;
  bool made_contact = true;  ///< The agent has connected to the driver.
  auto fields() { return std::tie(agent, made_contact); }
};

/// A host offers its slots to the job.
struct join_request {
  std::string name;
  int slots = 0;
  std::optional<gang_node> node;
  portable_command workers;      ///< Its own command. Without a program, it runs the driver's.
  std::string instance;          ///< See `rendezvous_entry`.
  std::vector<agent_id> agents;  ///< Those that earlier drivers have started, and that still run.
  auto fields() { return std::tie(name, slots, node, workers, instance, agents); }
};

struct join_reply {
  std::vector<std::string> addresses;  ///< All of the driver's addresses.
  portable_command workers;
  auto fields() { return std::tie(addresses, workers); }
};

/// A joined host reports that one of its agents has exited.
struct agent_ended {
  agent_id agent = 0;
  std::string how;  ///< Completes the sentence "the agent ...".
  auto fields() { return std::tie(agent, how); }
};

}  // namespace gangway::detail::control
