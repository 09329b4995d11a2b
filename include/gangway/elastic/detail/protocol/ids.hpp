// How the driver numbers workers, agents and connections. Each kind counts up from 1, and no number is reused.
#pragma once

#include <cstdint>

namespace gangway::detail::control {

using worker_id = std::uint32_t;
using agent_id = std::uint32_t;
using connection_id = std::uint64_t;

}  // namespace gangway::detail::control
