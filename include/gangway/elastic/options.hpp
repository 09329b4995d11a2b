#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <gangway/cluster/task_id.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/event.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/discovery/host_manager.hpp>
#include <gangway/discovery/host_snapshot.hpp>
#include <gangway/elastic/worker_placement.hpp>
#include <gangway/net/port_range.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

/// As `max_workers`: run a worker in every slot that discovery finds.
inline constexpr int unlimited = std::numeric_limits<int>::max();

/// A set of workers that do the same work and form their own group. The sizes mean the same as in `job_options`.
struct role {
  std::string name = "worker";
  int min_workers = 1;
  int max_workers = unlimited;
  int start_workers = 0;
  int size_multiple = 1;
  int spares = 0;
  bool auxiliary = false;  ///< The role serves the other roles, and is dismissed when they have finished.
  worker_placement placement;
};

/// Output of one worker: whole lines, each with its line terminator. Only `become_torchrun_agent_if_asked` also sends
/// unfinished lines, for progress bars and prompts, and sets the last two fields.
struct worker_output {
  std::string role;
  int rank = 0;
  bool is_error = false;  ///< From standard error.
  std::string lines;
  std::optional<std::string> prefix;  ///< Replaces the usual prefix of each line.
  bool is_hidden = false;             ///< It is not meant for the console.
};

enum class remote_method : std::uint8_t { automatic, ssh, srun };

/// How agents are started on other machines. The default is srun inside a Slurm allocation, and ssh otherwise.
struct remote_options {
  remote_method method = remote_method::automatic;
  std::vector<std::string> ssh_arguments;  ///< Passed before the host name. For example `-F`, `FILE`.
};

/// The addresses and the secret of a job that has started.
struct job_endpoints {
  std::string address;     ///< The driver's address, as `host:port`.
  std::string store_host;  ///< Where this process reaches the store that `worker::store()` uses.
  std::uint16_t store_port = 0;
  gangway::secret secret;
  bool may_be_replaced = false;  ///< Another host may take over, and call `on_start` there.
  bool is_successor = false;     ///< This driver has taken over from another.
};

namespace detail {

duration seconds_in_environment(const char* variable, duration otherwise);

}  // namespace detail

/// A job's sizes, failure policy, timeouts, addresses and callbacks. docs/elastic.md explains them.
struct job_options {
  int min_workers = 1;          ///< With fewer workers, the job waits.
  int max_workers = unlimited;  ///< The group grows to this size if there are enough slots.
  int start_workers = 0;        ///< The first group waits for this many workers, if it exceeds the minimum.
  int size_multiple = 1;        ///< The group size is always a multiple of this. Extra workers wait as spares.
  int spares = 0;               ///< Workers started beyond the maximum, to replace a lost worker immediately.
  std::vector<role> roles;      ///< If set, each role has its own sizes, and the five above must keep their defaults.

  worker_placement placement;  ///< For a job without roles. Otherwise each role has its own.
  /// Resources and labels that override the probed ones. A node without a name applies to every host.
  std::vector<node> nodes;

  bool replace_lost = true;            ///< If false, each loss shrinks the job permanently.
  bool drop_hosts_whole = false;       ///< Losing a worker also drops the other workers on its host.
  std::optional<int> reset_limit;      ///< The number of regroupings allowed. Adding a replacement does not count.
  bool growth_counts_as_reset = true;  ///< If false, growing the group does not count either.

  /// How long to wait for enough workers, and for members to return to a regrouping.
  duration elastic_timeout = detail::seconds_in_environment("HOROVOD_ELASTIC_TIMEOUT", std::chrono::minutes{10});
  /// A worker, agent or driver that sends no heartbeat for this long is considered dead.
  duration heartbeat_timeout = std::chrono::seconds{10};
  /// A group that makes no commit for this long is revoked. Members that do not react to that are dropped. A gang
  /// is restarted when no rank has printed for this long.
  std::optional<duration> progress_timeout;
  /// How long an agent or a worker may take to connect to the driver, and a group to form.
  duration start_timeout = detail::seconds_in_environment("HOROVOD_START_TIMEOUT", std::chrono::minutes{1});
  /// The timeout of each call on the group. If unset, the group's default applies.
  std::optional<duration> call_timeout;
  /// The time from a preemption notice to SIGKILL.
  duration grace_period = std::chrono::seconds{30};

  /// The delay before a failed worker is replaced. Each consecutive failure multiplies it by 4.
  duration backoff = std::chrono::milliseconds{20};
  int host_failure_limit = 5;                       ///< Consecutive failures that blacklist a host.
  int job_failure_limit = 12;                       ///< Consecutive failures that end the job.
  duration stable_after = std::chrono::minutes{5};  ///< The failure of a worker this old restarts both counts.
  std::optional<cooldown_range> cooldown;           ///< If unset, a blacklisted host never returns.
  duration discovery_interval = std::chrono::seconds{1};

  /// Where the driver listens; "::" means every interface. By default it listens on loopback, and also on every
  /// interface once the job uses another machine.
  std::string listen_address;
  std::uint16_t listen_port = 0;        ///< 0 picks a free port.
  std::vector<std::string> interfaces;  ///< If set, only the networks of these interfaces of the driver are used.
  remote_options remote;
  port_range ports;     ///< Where the job listens, unless an option names a port.
  bool encrypt = true;  ///< If false, the workers' own data crosses the network in the clear. Control links never do.

  /// Start workers of its own even in a process that has a rank from another launcher, such as srun or mpirun.
  bool ignore_launcher = false;

  /// Where the driver writes a Perfetto trace of each worker's calls and regroupings. `-` is standard output. An
  /// earlier trace is overwritten; any other existing file is an error.
  std::filesystem::path trace_file;

  /// Both callbacks run in order on one thread of the driver. A slow callback delays only the workers' output. A
  /// callback that throws ends the job.
  std::function<void(const event&)> on_event;
  std::function<void(const worker_output&)> on_output;

  /// Called once in each driver, before it starts any worker.
  std::function<void(const job_endpoints&)> on_start;

  /// Sets `listen_address` and `listen_port` from `PORT`, `:PORT` or `ADDRESS:PORT`. The first two mean every
  /// interface. Throws `errc::invalid_argument` for any other text.
  void listen_on(std::string_view text);
};

/// The job's roles. A job that names none has one role, "worker", with the job's sizes and placement.
std::vector<role> roles_of(const job_options& options);

/// The size of the group that `available` workers would form. The result may be below `min_workers`.
int fitting_size(const role& sizes, int available);

/// The fewest workers that can form a group. `start_workers` counts only for the `first` group.
int workers_needed(const role& sizes, bool first);

namespace detail {

/// References to the five size fields of a `role` or of `job_options`.
template <class Sized>
auto sizes_in(Sized& given) {
  return std::tie(given.min_workers, given.max_workers, given.start_workers, given.size_multiple, given.spares);
}

}  // namespace detail
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/options.ipp>
#endif
