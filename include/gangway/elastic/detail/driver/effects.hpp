#pragma once

#include <cstdint>
#include <variant>

#include <gangway/core/event.hpp>
#include <gangway/elastic/detail/driver/driver_term.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>

// The outputs of the driver's state machine: the I/O that it asks its runtime to perform.
namespace gangway::detail::control {

struct send_message {
  connection_id connection;
  message what;
};

/// Closes a connection after the messages that were sent before it.
struct close_connection {
  connection_id connection;
  bool is_eviction = false;  ///< The job goes on without this worker, so the store must refuse its writes.
};

/// Passes a worker's output to `on_output`, then acknowledges it to the agent with `output_ack`.
struct deliver_output {
  connection_id connection;
  worker_output output;
};

/// Publishes an event from `worker::emit`. Unlike the driver's own events, it may be dropped under overload.
struct forward_event {
  event what;
};

/// The caller fills in an event's time. The `job_result` is the last effect.
using effect = std::variant<send_message, close_connection, start_agent, stop_agent, deliver_output, event,
                            forward_event, save_record, job_result>;

}  // namespace gangway::detail::control
