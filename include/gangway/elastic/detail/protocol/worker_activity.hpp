#pragma once

#include <tuple>

#include <gangway/elastic/detail/protocol/ids.hpp>
#include <gangway/elastic/status.hpp>

namespace gangway::detail::control {

/// What an agent sees of one of its workers. It travels in the agent's heartbeats.
struct worker_activity {
  worker_id worker = 0;
  worker_usage usage;
  bool is_output_blocked = false;  ///< The job's output has a slow reader, so the agent does not read this worker's.
  auto fields() { return std::tie(worker, usage, is_output_blocked); }
};

}  // namespace gangway::detail::control
