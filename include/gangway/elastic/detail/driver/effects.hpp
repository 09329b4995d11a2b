#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include <gangway/core/event.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>

/// What the driver's state machine asks of the world.
namespace gangway::detail::control {

/// Names a connection to the driver. Whoever runs the machine numbers them from 1.
using connection_id = std::uint64_t;

struct send {
  connection_id link;
  message what;
};

/// After all that was sent before it.
struct close_connection {
  connection_id link;
};

/// Once the sink has it, `link` is owed an `output_taken`.
struct deliver_output {
  connection_id link;
  worker_output output;
};

/// An event's time is left for the caller to fill in. The `job_result` is the last effect.
using effect = std::variant<send, close_connection, start_agent, stop_agent, deliver_output, event, job_result>;

}  // namespace gangway::detail::control
