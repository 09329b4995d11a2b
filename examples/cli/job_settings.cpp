// What the job flags mean.
#include <gangway/discovery/fixed.hpp>
#include <gangway/discovery/hostfile.hpp>
#include <gangway/discovery/script.hpp>
#include <gangway/elastic/options.hpp>

#include "job_settings.hpp"

namespace cli {
namespace {

namespace gw = gangway;

bool names_hosts(const job_settings& job) {
  return job.hosts || !job.hostfile.empty() || !job.discovery_script.empty();
}

/// As in horovodrun, `-n` is also the maximum unless a minimum or a script shows that the size is meant to vary.
int most_workers(const job_settings& job) {
  if (job.max_workers) return *job.max_workers;
  if (!names_hosts(job) && !job.slots_per_host) return job.workers.value_or(job.min_workers.value_or(1));
  return job.min_workers || !job.discovery_script.empty() ? gw::unlimited : job.workers.value_or(gw::unlimited);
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
  if (hosts) discovery();
}

gw::any_discovery job_settings::discovery() const {
  if (hosts) return gw::discovery::fixed{*hosts, slots_per_host};
  if (!hostfile.empty()) return gw::discovery::hostfile{hostfile, slots_per_host};
  if (!discovery_script.empty()) return gw::discovery::script{discovery_script, {.default_slots = slots_per_host}};
  return gw::discovery::fixed{"localhost", slots_per_host ? *slots_per_host : most_workers(*this) + spares.value_or(0)};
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
                       .progress_timeout = progress_timeout,
                       .call_timeout = call_timeout};
  made.elastic_timeout = elastic_timeout.value_or(made.elastic_timeout);
  made.heartbeat_timeout = heartbeat_timeout.value_or(made.heartbeat_timeout);
  made.start_timeout = start_timeout.value_or(made.start_timeout);
  made.grace_period = grace_period.value_or(made.grace_period);
  if (shortest_cooldown) made.cooldown = gw::cooldown_range{*shortest_cooldown, *longest_cooldown};
  made.placement = {.resources = resources_per_worker,
                    .strategy = gw::parse_strategy(strategy.value_or("pack")),
                    .own_devices_only = own_devices_only,
                    .pin_cpus = pin_cpus,
                    .waits_for_hosts = !hostfile.empty() || !discovery_script.empty()};
  if (!host_resources.empty()) made.nodes = {{.resources = host_resources}};
  return made;
}

}  // namespace cli
