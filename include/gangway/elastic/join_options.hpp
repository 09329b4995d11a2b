#pragma once

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/secret.hpp>

namespace gangway {
namespace detail {

/// What an agent passes to a worker that it starts. An external worker leaves it empty.
struct agent_settings {
  std::uint32_t worker = 0;  ///< The worker's ID.
  std::string death_watch;   ///< The path of the shared page through which the agent detects its death.
  std::string locator;       ///< The path of its host's `driver_locator`. Empty if the job ends with its driver.
};

}  // namespace detail

/// Which job a `worker` joins, and in which role.
struct join_options {
  std::string address;  ///< The driver's address, as `host:port`.
  gangway::secret secret;
  std::string role;                             ///< By default the job's first role.
  std::string host;                             ///< By default this machine's name.
  duration timeout = std::chrono::seconds{60};  ///< How long to wait for the driver to answer.
  std::optional<int> rank;                      ///< The preferred rank within the role. By default the next one.
  /// The IP address on which it listens for its peers. By default the one from which it reaches the driver.
  std::string listen_address;

  /// Opaque: `from_environment` fills it in.
  detail::agent_settings agent;

  /// The options from the agent that started this process, or nothing if no agent started it.
  static std::optional<join_options> from_environment();
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/join_options.ipp>
#endif
