#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/error.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/protocol/worker_event.hpp>
#include <gangway/elastic/status.hpp>

/// What the driver, its agents and the workers say to each other. Each agent and worker has one ordered link to the
/// driver, and never a second: whoever loses the link is out of the job. A worker goes round this loop:
///
///     member_hello -> welcome
///     ready -> assignment -> joined -> done -> release -> goodbye
///       ^-------------------------------- after a revocation, a failed call, or a commit under a change_notice
///
/// The driver assigns only to a worker that is ready, and a worker is ready once for each assignment. So the order of
/// the link alone tells which generation a message is about.
namespace gangway::detail::control {

/// Workers are numbered from 1, in order of age. A number is never used again.
using worker_id = std::uint32_t;

/// An `error` that can travel.
struct wire_error {
  errc code = errc::job_failed;
  std::string message;
  std::optional<int> rank;

  static wire_error of(const error& thrown) { return {thrown.code(), thrown.what(), thrown.rank()}; }
  error raised() const { return {code, message, rank}; }
  auto fields() { return std::tie(code, message, rank); }
};

// From workers.

struct worker_hello {
  worker_id worker = 0;  ///< 0 from a guest, which no agent started and so must say the rest.
  std::string role;
  std::string host;
  int pid = 0;
  std::optional<int> rank;
  auto fields() { return std::tie(worker, role, host, pid, rank); }
};

/// Sent by everybody. Only workers fill it in.
struct heartbeat {
  std::uint64_t commits = 0;
  bool progressed = false;  ///< It has reached a commit since its last heartbeat.
  auto fields() { return std::tie(commits, progressed); }
};

struct ready {
  std::uint64_t commits = 0;
  std::optional<wire_error> failure;  ///< What broke its group. None at first, and after leaving at a commit.
  std::optional<int> reporter_rank;   ///< The rank that saw the loss which `failure` names.
  bool keeps_checkpoints = false;
  duration since_commit{};  ///< Or since it joined, if it has made none in this generation.
  auto fields() { return std::tie(commits, failure, reporter_rank, keeps_checkpoints, since_commit); }
};

/// Its group has formed, and it holds the state.
struct joined {
  std::uint64_t commits = 0;
  auto fields() { return std::tie(commits); }
};

struct publication {
  std::string text;
  auto fields() { return std::tie(text); }
};

struct done {};

/// Asks to be let go at the next commit. From an agent, it is a notice of preemption for the whole host.
struct leaving {
  bool for_good = false;  ///< Its own choice, so it is not replaced.
  auto fields() { return std::tie(for_good); }
};

struct goodbye {
  std::optional<wire_error> failure;
  auto fields() { return std::tie(failure); }
};

// From agents.

struct agent_hello {
  agent_id agent = 0;
  int pid = 0;
  std::vector<route> routes;  ///< None if it reaches the driver on loopback.
  host_inventory survey;      ///< Empty in a job without resources.
  auto fields() { return std::tie(agent, pid, routes, survey); }
};

/// The agent keeps them from others until it next starts a worker.
struct ports_found {
  std::vector<std::uint16_t> ports;
  auto fields() { return std::tie(ports); }
};

struct worker_spawned {
  worker_id worker = 0;
  int pid = 0;
  auto fields() { return std::tie(worker, pid); }
};

/// Comes long before `worker_exited` when there is much memory to free.
struct worker_died {
  worker_id worker = 0;
  auto fields() { return std::tie(worker); }
};

/// By SIGSTOP and SIGCONT. This is all the heartbeat that a program without the library has.
struct worker_paused {
  worker_id worker = 0;
  bool paused = false;
  auto fields() { return std::tie(worker, paused); }
};

struct worker_printed {
  worker_id worker = 0;
  bool is_error = false;
  std::string lines;
  auto fields() { return std::tie(worker, is_error, lines); }
};

/// The agent's last word on a worker.
struct worker_exited {
  worker_id worker = 0;
  exit_status status;
  std::string refusal;  ///< Why it could not be started at all.
  auto fields() { return std::tie(worker, status, refusal); }
};

// From the driver.

struct session_config {
  duration heartbeat_interval{};
  duration heartbeat_timeout{};
  duration join_timeout{};
  std::optional<duration> call_timeout;
  std::string job;
  std::uint16_t store_port = 0;
  std::string role;
  std::string host;
  std::vector<worker_device> devices;
  std::optional<trace_config> trace;
  auto fields() {
    return std::tie(heartbeat_interval, heartbeat_timeout, join_timeout, call_timeout, job, store_port, role, host,
                    devices, trace);
  }
};

struct rank_assignment {
  std::uint64_t generation = 0;
  int rank = 0;
  int size = 0;
  bool must_resume = false;  ///< There have been commits, so starting afresh would lose them.
  bool may_be_behind =
      false;            ///< No member has kept up with the commits, so a checkpoint may be newer than all they hold.
  std::string address;  ///< To listen on. If empty, the one by which it reaches the driver.
  auto fields() { return std::tie(generation, rank, size, must_resume, may_be_behind, address); }
};

struct revocation {
  wire_error cause;
  auto fields() { return std::tie(cause); }
};

/// The roster is to change at the next commit.
struct change_notice {};

/// Before a dismissal: nobody takes over this worker's commit, so it is to be written to disk.
struct checkpoint_request {};

/// Every member is done.
struct release {};

struct dismissal {
  wire_error cause;
  auto fields() { return std::tie(cause); }
};

/// What a program without the library reads from its environment.
struct rank_env {
  slot place;  ///< Among the workers of all roles.
  int role_rank = 0;
  int role_size = 0;
  int host_rank = 0;
  int hosts = 0;
  int restarts = 0;
  std::optional<int> restart_limit;
  std::string address, master_address;  ///< Of its own host and of rank 0's. Empty in a gang of one host.
  std::uint16_t master_port = 0;
  std::string tf_config;  ///< Empty unless the job names its roles.
  auto fields() {
    return std::tie(place.hostname, place.rank, place.size, place.local_rank, place.local_size, place.cross_rank,
                    place.cross_size, role_rank, role_size, host_rank, hosts, restarts, restart_limit, address,
                    master_address, master_port, tf_config);
  }
};

/// For a gang to listen on.
struct find_ports {
  int count = 0;
  auto fields() { return std::tie(count); }
};

struct start_worker {
  worker_id worker = 0;
  std::string role;
  int slot = 0;  ///< Its place on the host, which no change of rank alters.
  std::optional<rank_env> gang;
  std::optional<device_assignment> assigned_devices;  ///< None in a job without resources.
  auto fields() { return std::tie(worker, role, slot, gang, assigned_devices); }
};

struct signal_worker {
  worker_id worker = 0;
  int signal = 0;
  auto fields() { return std::tie(worker, signal); }
};

/// The sink has consumed this much, so the sender may send more.
struct output_taken {
  std::uint64_t bytes = 0;
  auto fields() { return std::tie(bytes); }
};

struct create_group_reply {
  std::optional<wire_error> refusal;
  group_update group;
  auto fields() { return std::tie(refusal, group); }
};

// With an observer.

struct status_request {};

struct status_reply {
  job_status status;
  auto fields() { return std::tie(status.resets, status.workers, status.recent_events); }
};

/// The position in this list travels, so new messages go at the end.
using message =
    std::variant<heartbeat, worker_hello, ready, joined, publication, done, leaving, goodbye, agent_hello,
                 worker_spawned, worker_died, worker_paused, worker_printed, worker_exited, session_config,
                 rank_assignment, revocation, change_notice, release, dismissal, start_worker, signal_worker,
                 output_taken, status_request, status_reply, find_ports, ports_found, checkpoint_request, client_hello,
                 create_group_request, create_group_reply, group_update, remove_group_request, join_request, join_reply,
                 start_agent, stop_agent, agent_ended, trace_report, worker_event>;

}  // namespace gangway::detail::control
