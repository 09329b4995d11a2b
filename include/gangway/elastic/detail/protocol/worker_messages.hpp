// The control messages that a worker sends to the driver. message.hpp shows their order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/elastic/detail/protocol/ids.hpp>
#include <gangway/elastic/detail/protocol/wire_error.hpp>
#include <gangway/elastic/detail/protocol/worker_activity.hpp>
#include <gangway/group/detail/endpoint/mesh_plan.hpp>

namespace gangway::detail::control {

/// Why the job's timeouts are paused. While it is `suspended`, the driver itself may fall silent. A joined host sends
/// that value to have the job suspended.
enum class pause_reason : std::uint8_t { none, debugger, suspended };

/// Both ends of every connection send heartbeats. The driver fills in the last two, agents `workers`, and workers the
/// rest.
struct heartbeat {
  std::uint64_t commits = 0;
  bool progressed = false;  ///< The worker has reached a commit since its last heartbeat.
  bool changed = false;     ///< One of those commits changed the value.
  std::vector<worker_activity> workers;
  pause_reason pause = pause_reason::none;
  bool is_gang = false;  ///< The workers do not use the library, so only their agent can stop them.
  auto fields() { return std::tie(commits, progressed, changed, workers, pause, is_gang); }
};

/// Asks for a rank in the next generation.
struct ready {
  std::uint64_t commits = 0;
  std::optional<wire_error> failure;  ///< What broke its last group. Empty at the start, and after a `roster_change`.
  std::optional<int> reporter_rank;   ///< The rank that detected `failure`.
  bool keeps_checkpoints = false;
  duration since_commit{};  ///< Time since its last commit, or since it joined if it has made none in this generation.
  std::vector<lost_peer> lost_peers;
  bool holds_shards = false;  ///< It must hand them over before it leaves the roster.
  auto fields() {
    return std::tie(commits, failure, reporter_rank, keeps_checkpoints, since_commit, lost_peers, holds_shards);
  }
};

/// The worker's group has formed, and its state is synced.
struct joined {
  std::uint64_t commits = 0;
  std::uint64_t run = 0;  ///< Tells this job's checkpoints from those of earlier jobs.
  auto fields() { return std::tie(commits, run); }
};

/// What a worker tells a new driver of itself.
struct worker_standing {
  std::uint64_t generation = 0;  ///< Of its last rank assignment, or 0.
  int rank = 0;
  std::uint64_t commits = 0;
  std::optional<joined> last_joined;
  std::optional<ready> last_request;
  bool is_waiting = false;  ///< `last_request` has had no answer.
  auto fields() { return std::tie(generation, rank, commits, last_joined, last_request, is_waiting); }
};

struct worker_hello {
  worker_id worker = 0;  ///< 0 from an external worker. No agent started it, so the driver needs the other fields.
  std::string role;
  std::string host;
  int pid = 0;
  std::optional<int> rank;
  std::optional<worker_standing> standing;  ///< Set if an earlier driver has admitted it.
  auto fields() { return std::tie(worker, role, host, pid, rank, standing); }
};

/// The next piece of what the worker has published. The driver answers with an `output_ack`.
struct published_result {
  std::string text;
  /// Rises whenever the worker changes between `worker::publish` (even) and `worker::publish_part` (odd).
  std::uint32_t section = 0;
  auto fields() { return std::tie(text, section); }
};

/// The body of `worker::elastic` has returned.
struct done {
  bool is_last_work = false;  ///< The program does nothing after that, so it loses nothing if it dies with a driver.
  auto fields() { return std::tie(is_last_work); }
};

/// Asks to leave at the next commit. From an agent, it is a preemption notice for the whole host.
struct leaving {
  bool is_voluntary = false;  ///< The worker chose to leave, so it is not replaced.
  auto fields() { return std::tie(is_voluntary); }
};

/// The sender's last message.
struct goodbye {
  std::optional<wire_error> failure;
  auto fields() { return std::tie(failure); }
};

}  // namespace gangway::detail::control
