#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/launcher.hpp>

namespace gangway::detail::control {

/// What an agent needs to connect to the driver and register.
struct agent_config {
  std::string host;
  agent_id agent = 0;
  std::vector<std::string> addresses;  ///< The driver's addresses. The agent may reach only some.
  gangway::secret secret;
  std::optional<resource_map> configured;  ///< Resource overrides. Set if the agent must probe its host.
  bool is_local = false;                   ///< The host is the driver's machine.
  std::optional<portable_command>
      drivers_workers;  ///< The driver's worker command. Set on a host that joined by itself.
  std::string locator;  ///< The path of its host's `driver_locator`. Empty if the job ends with its driver.
};

/// Controls one running agent. The destructor stops the agent and waits for it to exit.
class agent_handle {
 public:
  virtual ~agent_handle() = default;

  /// Becomes readable when the agent has ended.
  virtual int descriptor() const = 0;

  /// Kills the agent and its workers, even if they are frozen. Does not wait.
  virtual void stop() = 0;

  /// Like `stop`, for an agent that never connected and so has nothing to clean up.
  virtual void abandon() { stop(); }

  /// How the agent ended, as a predicate for "the agent". Called once, when the descriptor is readable.
  virtual std::string ending() { return "exited"; }
};

}  // namespace gangway::detail::control
