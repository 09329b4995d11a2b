// The control messages that the driver sends to workers and agents.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/detail/protocol/ids.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>
#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/protocol/wire_error.hpp>
#include <gangway/elastic/worker_placement.hpp>
#include <gangway/group/detail/endpoint/mesh_plan.hpp>
#include <gangway/net/port_range.hpp>

namespace gangway::detail::control {

// To any client.

/// Answers a hello: the client is admitted, with these settings.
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
  std::string store_writer;  ///< The client's name towards the store.
  worker_id worker = 0;
  duration grace_period{};
  bool encrypt = true;
  port_range ports;
  std::uint64_t epoch = 0;  ///< The driver's. 0 in a job that ends with its driver.
  auto fields() {
    return std::tie(heartbeat_interval, heartbeat_timeout, join_timeout, call_timeout, job, store_port, role, host,
                    devices, trace, store_writer, worker, grace_period, encrypt, ports, epoch);
  }
};

/// The client is out of the job, or was not admitted.
struct dismissal {
  wire_error cause;
  auto fields() { return std::tie(cause); }
};

/// Flow control: the driver has consumed this much output or published text, or (with 0) one trace report, so the
/// sender may send more.
struct output_ack {
  std::uint64_t bytes = 0;
  auto fields() { return std::tie(bytes); }
};

// To workers.

/// Answers `ready` with the worker's rank in a new generation.
struct rank_assignment {
  std::uint64_t generation = 0;
  int rank = 0;
  int size = 0;
  /// The job has committed before, so starting over would lose work.
  bool must_resume = false;
  /// No member has the job's latest commit, so a checkpoint may be newer than what any of them holds.
  bool may_be_behind = false;
  /// The address to listen on. If empty, the worker uses the one by which it reaches the driver.
  std::string address;
  /// What the role's last group reported in `joined`, or 0.
  std::uint64_t run = 0;
  mesh_plan mesh;
  /// This member is in the generation only to hand its shards to the others.
  bool hands_over = false;
  auto fields() { return std::tie(generation, rank, size, must_resume, may_be_behind, address, run, mesh, hands_over); }
};

/// The current generation has failed, so the worker must revoke its group.
struct revocation {
  wire_error cause;
  auto fields() { return std::tie(cause); }
};

/// The roster will change at the next commit.
struct roster_change_notice {};

/// Every member has sent `done`, so `worker::elastic` may return.
struct release {};

// To agents.

/// The ranks and addresses that a program without the library reads from its environment.
struct rank_env {
  slot place;  ///< Among the workers of all roles.
  int role_rank = 0;
  int role_size = 0;
  int host_rank = 0;
  int hosts = 0;
  int restarts = 0;
  std::optional<int> restart_limit;
  std::string address, master_address;  ///< Of the worker's host and of rank 0's. Empty if all run on one host.
  std::uint16_t master_port = 0;
  std::string tf_config;                    ///< Empty unless the job names its roles.
  std::vector<std::string> gang_addresses;  ///< For rank 0 only: every address of the gang's hosts.
  bool encrypt = true;
  port_range ports;
  auto fields() {
    return std::tie(place.hostname, place.rank, place.size, place.local_rank, place.local_size, place.cross_rank,
                    place.cross_size, role_rank, role_size, host_rank, hosts, restarts, restart_limit, address,
                    master_address, master_port, tf_config, gang_addresses, encrypt, ports);
  }
};

/// Asks for free ports, for the workers of a restart-all job to listen on.
struct find_ports {
  int count = 0;
  port_range ports;
  auto fields() { return std::tie(count, ports); }
};

struct start_worker {
  worker_id worker = 0;
  std::string role;
  int slot = 0;                   ///< The worker's index on its host. It stays the same when its rank changes.
  std::optional<rank_env> ranks;  ///< Set only in a restart-all job.
  std::optional<device_assignment> assigned_devices;  ///< Empty in a job without resources.
  std::uint64_t bundle = 0;                           ///< In its role's placement group, if there is one.
  auto fields() { return std::tie(worker, role, slot, ranks, assigned_devices, bundle); }
};

/// A worker is a tree of processes. This tells its agent which of them to signal, and what follows.
enum class signal_purpose : std::uint8_t {
  forward,  ///< Nothing follows.
  stop,     ///< SIGKILL follows after the grace period.
  evict,    ///< SIGKILL, for the process that is in the job. The others get time to finish.
  abandon,  ///< SIGKILL for all, because the driver is lost or the worker is stuck. It may first save its commit.
};

struct signal_worker {
  worker_id worker = 0;
  int signal = 0;
  signal_purpose purpose = signal_purpose::forward;
  auto fields() { return std::tie(worker, signal, purpose); }
};

}  // namespace gangway::detail::control
