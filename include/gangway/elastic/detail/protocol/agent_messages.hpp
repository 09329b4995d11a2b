// The control messages that an agent sends to the driver, about its host and the workers that it has started.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/elastic/detail/protocol/driver_messages.hpp>
#include <gangway/elastic/detail/protocol/ids.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

/// A worker that an earlier driver had an agent start.
struct hosted_worker {
  start_worker order;  ///< Without its `ranks`.
  int pid = 0;
  bool has_ended = false;     ///< If so, the agent repeats its reports of that after the hello.
  bool is_abandoned = false;  ///< The agent has begun to kill it, because it has no driver.
  auto fields() { return std::tie(order, pid, has_ended, is_abandoned); }
};

struct agent_hello {
  agent_id agent = 0;
  int pid = 0;
  std::vector<route> routes;           ///< Empty if the agent reaches the driver on loopback.
  host_inventory inventory;            ///< Empty in a job without resources.
  std::vector<std::string> addresses;  ///< All of its host's IP addresses but loopback.
  std::string host;
  std::vector<hosted_worker> workers;
  auto fields() { return std::tie(agent, pid, routes, inventory, addresses, host, workers); }
};

/// Answers `find_ports`. The agent keeps the ports bound until it next starts a worker.
struct ports_found {
  std::vector<std::uint16_t> ports;
  auto fields() { return std::tie(ports); }
};

struct worker_spawned {
  worker_id worker = 0;
  int pid = 0;
  auto fields() { return std::tie(worker, pid); }
};

/// Sent as soon as the `death_watch` fires. `worker_exited` follows much later if there is much memory to free.
struct worker_died {
  worker_id worker = 0;
  auto fields() { return std::tie(worker); }
};

/// The worker got SIGSTOP or SIGCONT. A program that does not use the library has no other heartbeat.
struct worker_paused {
  worker_id worker = 0;
  bool paused = false;
  bool by_debugger = false;  ///< A debugger keeps it stopped. That does not count as `paused`.
  auto fields() { return std::tie(worker, paused, by_debugger); }
};

/// Lines from a worker's standard output or standard error. Empty if it wrote only part of a line.
struct worker_printed {
  worker_id worker = 0;
  bool is_error = false;
  std::string lines;
  std::optional<std::string> prefix;
  bool is_hidden = false;
  auto fields() { return std::tie(worker, is_error, lines, prefix, is_hidden); }
};

/// The process that the agent started has ended. This is the last message about a worker, unless `descendants_remain`.
struct worker_exited {
  worker_id worker = 0;
  exit_status status;
  std::string refusal;              ///< If not empty, why the worker could not be started.
  std::string recorded_error;       ///< The traceback in its `TORCHELASTIC_ERROR_FILE`.
  duration error_age{};             ///< Since it wrote that. Unlike a time, an age needs no common clock.
  bool descendants_remain = false;  ///< If so, the message is sent again once they are gone.
  auto fields() { return std::tie(worker, status, refusal, recorded_error, error_age, descendants_remain); }
};

}  // namespace gangway::detail::control
