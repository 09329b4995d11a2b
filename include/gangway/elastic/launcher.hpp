#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/placement/node.hpp>

namespace gangway {
namespace detail::control {

struct agent_config;
class agent_handle;

/// Starts an agent without waiting for it. Throws `errc::unsupported` for a host that it can never reach.
using agent_starter = std::function<std::unique_ptr<agent_handle>(const agent_config&)>;

}  // namespace detail::control

/// Starts agents on hosts. Create one with `process_launcher` or `thread_launcher`.
class launcher {
  friend detail::private_access;

  explicit launcher(detail::control::agent_starter start) : start_{std::move(start)} {}

  const detail::control::agent_starter& inner() const { return start_; }

  detail::control::agent_starter start_;
};

}  // namespace gangway
