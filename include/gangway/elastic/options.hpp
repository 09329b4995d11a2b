#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <gangway/cluster/task_id.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/event.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/discovery/host_manager.hpp>
#include <gangway/elastic/detail/driver/scheduling/placement_spec.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway {

/// As a maximum: a worker in every slot that discovery finds.
inline constexpr int unlimited = std::numeric_limits<int>::max();

/// Workers that do the same thing, in a group of their own. The sizes mean what they do in `job_options`.
struct role {
  std::string name = "worker";
  int min_workers = 1;
  int max_workers = unlimited;
  int start_workers = 0;
  int size_multiple = 1;
  int spares = 0;
  bool auxiliary = false;  ///< It serves the other roles, and is dismissed when they have finished.
  worker_placement placement;
};

/// What a worker has printed: whole lines, each with its line end.
struct worker_output {
  std::string role;
  int rank = 0;
  bool is_error = false;  ///< From standard error.
  std::string lines;
};

enum class remote_method : std::uint8_t { automatic, ssh, srun };

/// How agents get to hosts. By default: srun within a Slurm allocation, and else ssh for any machine but this one.
struct remote_options {
  remote_method method = remote_method::automatic;
  std::vector<std::string> ssh_arguments;  ///< Such as `-F`, `FILE`. They come before the host.
};

/// Where a job that has started is reached.
struct job_endpoints {
  std::string address;     ///< The driver's, as `host:port`.
  std::string store_host;  ///< Where this process reaches the store of `worker::store()`.
  std::uint16_t store_port = 0;
  gangway::secret secret;
};

namespace detail {

duration seconds_in_environment(const char* variable, duration otherwise);

}  // namespace detail

struct job_options {
  int min_workers = 1;          ///< With fewer, the job waits.
  int max_workers = unlimited;  ///< The group grows to this size where there are slots.
  int start_workers = 0;        ///< The first group waits for this many, if it is more than the minimum.
  int size_multiple = 1;        ///< The size is always a multiple of this. Workers left over wait as spares.
  int spares = 0;               ///< Workers started beyond the maximum, to take a lost one's place at once.
  std::vector<role> roles;      ///< If there are any, they have the sizes, and the five above stay as they are.

  worker_placement placement;  ///< For a job without roles. Otherwise each role has its own.
  /// Amounts and labels that hosts have in place of the probed ones. One without a name is about every host.
  std::vector<node> nodes;

  bool replace_lost = true;            ///< Otherwise the job shrinks for good with each loss.
  bool drop_hosts_whole = false;       ///< Losing a worker drops the others on its host too.
  std::optional<int> reset_limit;      ///< How many regroupings are allowed. Taking in a replacement is not counted.
  bool growth_counts_as_reset = true;  ///< Otherwise neither is taking in further workers.

  /// How long to wait for enough workers, and for members to come back to a regrouping.
  duration elastic_timeout = detail::seconds_in_environment("HOROVOD_ELASTIC_TIMEOUT", std::chrono::minutes{10});
  /// A worker, agent or driver that is silent for this long is taken for dead.
  duration heartbeat_timeout = std::chrono::seconds{10};
  /// A group that makes no commit for this long is revoked, and members that do not notice are dropped.
  std::optional<duration> progress_timeout;
  /// How long an agent or a worker may take to make contact, and a group to form.
  duration start_timeout = detail::seconds_in_environment("HOROVOD_START_TIMEOUT", std::chrono::minutes{1});
  /// The deadline of each call on the group, if not the group's default.
  std::optional<duration> call_timeout;
  /// From a notice of preemption to SIGKILL.
  duration grace_period = std::chrono::seconds{30};

  duration backoff = std::chrono::milliseconds{20};  ///< Before a replacement; four times more for each in a row.
  int host_failure_limit = 5;                        ///< Failures in a row that bar a host.
  int job_failure_limit = 12;                        ///< Failures in a row that end the job.
  duration stable_after = std::chrono::minutes{5};   ///< The failure of a worker this old begins a new row.
  std::optional<cooldown_range> cooldown;            ///< Without one, a barred host never returns.
  duration discovery_interval = std::chrono::seconds{1};

  /// Where the driver listens; "::" is every interface. By default that is loopback, and every interface as well once a
  /// host is another machine.
  std::string listen_address;
  std::uint16_t listen_port = 0;        ///< Any free one by default.
  std::vector<std::string> interfaces;  ///< Of the driver's machine. If there are any, only their networks are used.
  remote_options remote;

  /// Where the driver writes a trace for Perfetto, with each worker's calls and regroupings. `-` is the standard
  /// output. It replaces an earlier trace, and refuses to replace any other file.
  std::filesystem::path trace_file;

  /// Both are called in order on one thread of the driver's. A slow sink holds up the workers' output, and nothing
  /// else. One that throws ends the job.
  std::function<void(const event&)> on_event;
  std::function<void(const worker_output&)> on_output;

  /// Is called once, in the driver, before any worker starts.
  std::function<void(const job_endpoints&)> on_start;
};

namespace detail {

/// Of a `role`, or of `job_options`.
template <class Sized>
auto sizes_in(Sized& given) {
  return std::tie(given.min_workers, given.max_workers, given.start_workers, given.size_multiple, given.spares);
}

std::vector<role> roles_of(const job_options& options);

/// Otherwise no agent probes, and the driver has no ledger.
bool has_resources(const job_options& options);

/// What the options say of a host, the general before the particular.
std::vector<const node*> settings_for(const job_options& options, const std::string& host);

/// The size of the group that `available` workers make. It may be under the minimum.
int fitting_size(const role& sizes, int available);

/// The fewest workers with which a group forms.
int workers_needed(const role& sizes, bool first);

control::seating seating_of(const role& sizes);

void validate(node given);

void validate(const role& sizes);

void validate(const job_options& options);

}  // namespace detail
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/options.ipp>
#endif
