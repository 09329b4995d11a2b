#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>

namespace gangway::detail::control {

/// What an agent needs to report for duty.
struct agent_config {
  std::string host;
  agent_id agent = 0;
  std::vector<std::string> addresses;  ///< The driver's, of which it may reach only some.
  gangway::secret secret;
  std::optional<resource_map> configured;           ///< Set if it is to probe.
  bool is_local = false;                            ///< The host is this machine.
  std::optional<portable_command> drivers_workers;  ///< Set on a host that has joined by itself.
};

/// The driver's hold on an agent. Destroying it stops the agent and waits until it is gone.
class agent_handle {
 public:
  virtual ~agent_handle() = default;

  /// Becomes readable when the agent has ended.
  virtual int descriptor() const = 0;

  /// Ends the agent and all that it has started, frozen or not, without waiting.
  virtual void stop() = 0;

  /// The same for one that has never made contact, and so has nothing to clean up.
  virtual void abandon() { stop(); }

  /// How it ended, continuing "the agent". Asked once, when the descriptor is readable.
  virtual std::string ending() { return "exited"; }
};

/// What a `launcher` holds.
using agent_starter = std::function<std::unique_ptr<agent_handle>(const agent_config&)>;

}  // namespace gangway::detail::control
