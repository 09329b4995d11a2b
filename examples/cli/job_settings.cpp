// What the job flags mean.
#include <algorithm>
#include <numeric>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/discovery/hostfile.hpp>
#include <gangway/discovery/join.hpp>
#include <gangway/discovery/script.hpp>
#include <gangway/discovery/slurm.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/net/detail/host_and_port.hpp>

#include "job_settings.hpp"

namespace cli {
namespace {

namespace gw = gangway;

bool names_hosts(const job_settings& job) {
  return job.hosts || job.nodelist || !job.hostfile.empty() || !job.discovery_script.empty();
}

/// In a batch script or a shell of Slurm's. Each of several tasks has only its own machine.
bool fills_allocation(const job_settings& job) {
  if (names_hosts(job) || job.hosts_may_come() || job.transport == "inproc") return false;
  if (!gw::detail::variable("SLURM_JOB_ID") || gw::detail::slurm_nodes().empty()) return false;
  const auto place = gw::detail::detect_launcher();
  return !place || place->size == 1;
}

/// As in horovodrun, `-n` is also the maximum unless a minimum or the kind of discovery shows that the size is to vary.
int most_workers(const job_settings& job) {
  if (job.max_workers) return *job.max_workers;
  if (job.listen || job.engine.given() || !job.discovery_script.empty()) return gw::unlimited;
  if (!names_hosts(job) && !job.slots_per_host && !fills_allocation(job)) {
    return job.workers.value_or(job.min_workers.value_or(1));
  }
  return job.min_workers ? gw::unlimited : job.workers.value_or(gw::unlimited);
}

/// An allocation has a slot for each task, or else as many as the workers need: one task may have many cores.
gw::discovery::slurm allocation_for(const job_settings& job) {
  constexpr const char* name = "SLURM_TASKS_PER_NODE";
  const auto tasks = gw::detail::expand_task_counts(gw::detail::variable(name).value_or(""), name);
  const auto nodes = static_cast<int>(gw::detail::slurm_nodes().size());
  const int needed = job.workers.value_or(job.min_workers.value_or(0)) + job.spares.value_or(0);
  gw::discovery::slurm_options options{.slots = job.slots_per_host};
  if (!options.slots && needed > std::reduce(tasks.begin(), tasks.end())) options.slots = (needed + nodes - 1) / nodes;
  return gw::discovery::slurm{options};
}

void take_listening_place(const std::string& text, gw::job_options& options) {
  const std::string everywhere = text.starts_with(':') ? "[::]" : text.find(':') == std::string::npos ? "[::]:" : "";
  const auto place = gw::detail::parse_host_and_port(everywhere + text);
  if (!place || !place->port) {
    gw::detail::fail(gw::errc::invalid_argument, "--listen takes PORT or ADDRESS:PORT, not {:?}", text);
  }
  options.listen_address = place->host;
  options.listen_port = *place->port;
}

void require_order(const char* lower_flag, std::optional<int> lower, const char* upper_flag, std::optional<int> upper) {
  if (lower && upper && *lower > *upper) {
    gw::detail::fail(gw::errc::invalid_argument, "{} {} is more than {} {}", lower_flag, *lower, upper_flag, *upper);
  }
}

}  // namespace

void job_settings::check() const {
  require_order("--min-np", min_workers, "-n", workers);
  require_order("-n", workers, "--max-np", max_workers);
  require_order("--min-np", min_workers, "--max-np", max_workers);
  const gw::job_options asked = options();
  gw::detail::validate(asked);
  static_cast<void>(gw::host_manager{asked.cooldown});
  const auto refuse = [](const char* text) { gw::detail::fail(gw::errc::invalid_argument, "{}", text); };
  if (engine.given() && (names_hosts(*this) || join)) refuse("with etcd or Kubernetes, no other flag names the hosts");
  if (join && names_hosts(*this)) refuse("--join adds this machine alone, so no other flag names the hosts");
  if (join && !gw::detail::parse_host_and_port(*join).value_or(gw::detail::host_and_port{}).port)
    refuse("--join takes HOST:PORT");
  if (host_name && !join && !engine.given()) refuse("--host-name is for a host that joins by itself");
  if (!trace.empty() && trace == events) refuse("--trace and --events cannot share a file");
  if (hosts || nodelist || join || engine.given()) discovery();
}

gw::any_discovery job_settings::discovery() const {
  if (hosts) return gw::discovery::fixed{*hosts, slots_per_host};
  if (nodelist) return gw::discovery::slurm{*nodelist, slots_per_host};
  if (!hostfile.empty()) return gw::discovery::hostfile{hostfile, slots_per_host};
  if (!discovery_script.empty()) return gw::discovery::script{discovery_script, {.default_slots = slots_per_host}};
  if (engine.given()) return engine.discovery(slots_per_host, host_name.value_or(""));
  if (fills_allocation(*this)) return allocation_for(*this);
  const int own_slots = slots_per_host.value_or(workers.value_or(1));
  if (join) return gw::discovery::join{*join, {host_name.value_or(gw::detail::own_host_name()), own_slots}};
  if (listen || slots_per_host) return gw::discovery::fixed{"localhost", own_slots};
  return gw::discovery::fixed{"localhost", most_workers(*this) + spares.value_or(0)};
}

gw::job_options job_settings::options() const {
  gw::job_options made{.min_workers = min_workers.value_or(workers.value_or(1)),
                       .max_workers = most_workers(*this),
                       .start_workers = workers.value_or(0),
                       .size_multiple = size_multiple.value_or(1),
                       .spares = spares.value_or(0),
                       .replace_lost = !no_replace,
                       .drop_hosts_whole = drop_hosts_whole,
                       .reset_limit = reset_limit,
                       .growth_counts_as_reset = growth_counts_as_reset,
                       .progress_timeout = progress_timeout,
                       .call_timeout = call_timeout};
  made.host_failure_limit = std::max(made.host_failure_limit, failure_limit.value_or(0));
  made.job_failure_limit = std::max(made.job_failure_limit, failure_limit.value_or(0));
  made.elastic_timeout = elastic_timeout.value_or(made.elastic_timeout);
  made.heartbeat_timeout = heartbeat_timeout.value_or(made.heartbeat_timeout);
  made.start_timeout = start_timeout.value_or(made.start_timeout);
  made.grace_period = grace_period.value_or(made.grace_period);
  if (shortest_cooldown) made.cooldown = gw::cooldown_range{*shortest_cooldown, *longest_cooldown};
  made.placement = {.resources = resources_per_worker,
                    .strategy = gw::detail::parse_strategy(strategy.value_or("pack")),
                    .own_devices_only = own_devices_only,
                    .pin_cpus = pin_cpus,
                    .waits_for_hosts = hosts_may_come()};
  if (!host_resources.empty()) made.nodes = {{.resources = host_resources}};
  if (listen) take_listening_place(*listen, made);
  const std::string names = interfaces.value_or("");
  for (const auto name : gw::detail::words_of(names, ", ")) made.interfaces.emplace_back(name);
  made.trace_file = trace;
  made.remote.ssh_arguments = ssh_arguments;
  if (launcher != "auto") made.remote.method = launcher == "ssh" ? gw::remote_method::ssh : gw::remote_method::srun;
  return made;
}

}  // namespace cli
