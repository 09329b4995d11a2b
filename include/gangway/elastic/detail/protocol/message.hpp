// The control protocol between the driver and its agents and workers. Include this file for all the messages.
//
// Each agent and worker has one ordered connection to the driver, and never reconnects to it. Without that connection
// it is out of the job, unless a driver of a later epoch takes over: then it says hello to that one, and tells it where
// it stands. So a connection belongs to one epoch. A worker goes through this loop:
//
//     worker_hello -> session_config
//     ready -> rank_assignment -> joined -> done -> release -> goodbye
//       ^------------------------------------- after a revocation, a failed call, or a commit that changes the roster
//
// The driver assigns a rank only to a worker that is ready, and a worker sends one `ready` for each assignment. So the
// order on the connection is enough to tell which generation a message belongs to.
#pragma once

#include <cstddef>
#include <variant>

#include <gangway/elastic/detail/protocol/agent_messages.hpp>
#include <gangway/elastic/detail/protocol/driver_messages.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/elastic/detail/protocol/status_messages.hpp>
#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/protocol/worker_event.hpp>
#include <gangway/elastic/detail/protocol/worker_messages.hpp>

namespace gangway::detail::control {

inline constexpr std::size_t max_message_size = std::size_t{1} << 30;

/// A message's index in this list is sent on the wire, so add new messages at the end.
using message =
    std::variant<heartbeat, worker_hello, ready, joined, published_result, done, leaving, goodbye, agent_hello,
                 worker_spawned, worker_died, worker_paused, worker_printed, worker_exited, session_config,
                 rank_assignment, revocation, roster_change_notice, release, dismissal, start_worker, signal_worker,
                 output_ack, status_request, status_reply, find_ports, ports_found, client_hello, create_group_request,
                 create_group_reply, group_update, remove_group_request, join_request, join_reply, start_agent,
                 stop_agent, agent_ended, trace_report, worker_event, device_holds>;

}  // namespace gangway::detail::control
