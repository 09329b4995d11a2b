#pragma once

#include <utility>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>

namespace gangway {

/// A way to start agents on hosts. `process_launcher` and `thread_launcher` make one.
class launcher {
  friend detail::private_access;

  /// `start` does not wait for the agent, and throws `errc::unsupported` for a host that it can never reach.
  explicit launcher(detail::control::agent_starter start) : start_{std::move(start)} {}

  const detail::control::agent_starter& inner() const { return start_; }

  detail::control::agent_starter start_;
};

}  // namespace gangway
