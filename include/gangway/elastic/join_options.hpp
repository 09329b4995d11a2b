#pragma once

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/secret.hpp>

namespace gangway {
namespace detail {

/// Set only for a worker that an agent has started: its number, and how the agent watches it.
struct agent_ties {
  std::uint32_t worker = 0;
  std::string death_watch;
};

}  // namespace detail

/// Which job to join, and as what.
struct join_options {
  std::string address;  ///< The driver's, as `host:port`.
  gangway::secret secret;
  std::string role;                             ///< The job's first by default.
  std::string host;                             ///< This machine's name by default.
  duration timeout = std::chrono::seconds{60};  ///< For the driver to answer.
  std::optional<int> rank;                      ///< The one that it would like in its role. By default the next.

  /// Opaque: `from_environment` fills it in.
  detail::agent_ties agent;

  /// What the agent that started this process has left for it, or nothing if none did.
  static std::optional<join_options> from_environment() {
    const char* worker = std::getenv("GANGWAY_WORKER");
    if (worker == nullptr) return std::nullopt;
    const char* address = std::getenv("GANGWAY_DRIVER");
    const char* death_watch = std::getenv("GANGWAY_LIFELINE");
    const auto number = detail::parse_integer<std::uint32_t>(worker);
    if (!number || address == nullptr) {
      detail::fail(errc::bad_input, "GANGWAY_WORKER is set, but not by an agent: it is {}", detail::excerpt(worker));
    }
    return join_options{.address = address,
                        .secret = secret::from_environment(),
                        .agent = {*number, death_watch != nullptr ? death_watch : ""}};
  }
};

}  // namespace gangway
