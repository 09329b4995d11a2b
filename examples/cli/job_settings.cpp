#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include <gangway/cluster/environment.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/event_log.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/discovery/hostfile.hpp>
#include <gangway/discovery/join.hpp>
#include <gangway/discovery/script.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/discovery/slurm.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/summary.hpp>
#include <gangway/elastic/validate.hpp>
#include <gangway/job.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/foreground.hpp>
#include <gangway/launch/metrics.hpp>
#ifdef GANGWAY_WITH_CURL
#include <gangway/discovery/etcd.hpp>
#include <gangway/discovery/kubernetes.hpp>
#endif

#include "job_settings.hpp"

namespace cli {
namespace {

namespace gw = gangway;

/// How many processes another launcher, such as srun or mpirun, has started. 1 if there is no such launcher.
int launched_processes() {
  const auto launched = gw::detect_launcher();
  return launched ? launched->size : 1;
}

bool names_hosts(const job_settings& job) {
  return job.hosts || job.nodelist || !job.hostfile.empty() || !job.discovery_script.empty();
}

/// True in a Slurm batch script or salloc shell. One of several srun tasks uses only its own machine.
bool uses_slurm_allocation(const job_settings& job) {
  if (names_hosts(job) || job.has_dynamic_hosts() || job.transport == "inproc") return false;
  return gw::discovery::slurm::in_allocation() && launched_processes() == 1;
}

/// As in horovodrun, `-n` is also the maximum, unless `--min-np` or the kind of discovery implies an elastic size.
int max_size(const job_settings& job) {
  if (job.max_workers) return *job.max_workers;
  if (job.listen || job.rendezvous.given() || !job.discovery_script.empty()) return gw::unlimited;
  if (!names_hosts(job) && !job.slots_per_host && !uses_slurm_allocation(job)) {
    return job.workers.value_or(job.min_workers.value_or(1));
  }
  return job.min_workers ? gw::unlimited : job.workers.value_or(gw::unlimited);
}

gw::any_discovery rendezvous_discovery([[maybe_unused]] const job_settings& job) {
#ifdef GANGWAY_WITH_CURL
  const rendezvous_settings& flags = job.rendezvous;
  const int slots = job.slots_per_host.value_or(1);
  if (!flags.etcd.empty()) {
    gw::discovery::etcd_options options{.slots = slots, .host = job.host_name.value_or("")};
    if (flags.etcd_lease_seconds) options.lease = std::chrono::seconds{*flags.etcd_lease_seconds};
    gw::etcd_cluster cluster{.endpoints = flags.etcd,
                             .tls = {flags.etcd_ca, flags.etcd_certificate, flags.etcd_key},
                             .user = flags.etcd_user};
    // Read once and removed, since workers and their children have no use for it.
    static const std::string password = [&] {
      const char* const given = std::getenv("ETCDCTL_PASSWORD");
      std::string kept = given != nullptr ? given : "";
      if (!flags.etcd_user.empty()) ::unsetenv("ETCDCTL_PASSWORD");
      return kept;
    }();
    cluster.password = password;
    return gw::discovery::etcd{cluster, flags.etcd_job, options};
  }
  gw::discovery::kubernetes_options options{.service = flags.kubernetes_service,
                                            .selector = flags.kubernetes_pods,
                                            .slots = slots,
                                            .pod_name = job.host_name.value_or("")};
  if (flags.kubernetes_port) options.port = static_cast<std::uint16_t>(*flags.kubernetes_port);
  if (flags.kubernetes_lease_seconds) options.lease = std::chrono::seconds{*flags.kubernetes_lease_seconds};
  if (!flags.kubernetes_account.empty()) options.account = flags.kubernetes_account;
  return gw::discovery::kubernetes{options};
#else
  throw gw::error{gw::errc::unsupported, "etcd and Kubernetes need libcurl, but this command was built without it"};
#endif
}

void require_order(const char* lower_flag, std::optional<int> lower, const char* upper_flag, std::optional<int> upper) {
  if (!lower || !upper) return;
  require_flags(*lower <= *upper, fmt::format("{} {} is more than {} {}", lower_flag, *lower, upper_flag, *upper));
}

/// The sink for `--events` and `--verbose`. The hosts of a rendezvous may share the file.
std::function<void(const gw::event&)> event_sink(const std::string& path, bool may_be_shared, bool verbose) {
  std::function<void(const gw::event&)> file;
  if (!path.empty()) file = may_be_shared ? gw::open_shared_event_log(path) : gw::open_event_log(path);
  return [file, verbose](const gw::event& what) {
    if (file) file(what);
    if (verbose) gw::write_diagnostic(to_text(what));
  };
}

}  // namespace

void require_flags(bool valid, const std::string& message) {
  if (!valid) throw gw::error{gw::errc::invalid_argument, message};
}

void print_summary(const gw::job_result& result) {
  if (result.was_driver) gw::write_diagnostic(summary(result));
}

void job_settings::check() const {
  require_order("--min-np", min_workers, "-n", workers);
  require_order("-n", workers, "--max-np", max_workers);
  require_order("--min-np", min_workers, "--max-np", max_workers);
  gw::validate(options());
  require_flags(!rendezvous.given() || !(names_hosts(*this) || join),
                "with etcd or Kubernetes, no other flag may name the hosts");
  require_flags(!join || !names_hosts(*this), "--join adds only this machine, so no other flag may name the hosts");
  require_flags(!host_name || join || rendezvous.given(), "--host-name needs --join, etcd or Kubernetes");
  require_flags(trace.empty() || trace != events, "--trace and --events cannot share a file");
  if (hosts || nodelist || join || rendezvous.given()) discovery();  // These policies validate their arguments.
}

gw::any_discovery job_settings::discovery() const {
  if (hosts) return gw::discovery::fixed{*hosts, slots_per_host};
  if (nodelist) return gw::discovery::slurm{*nodelist, slots_per_host};
  if (!hostfile.empty()) return gw::discovery::hostfile{hostfile, slots_per_host};
  if (!discovery_script.empty()) return gw::discovery::script{discovery_script, {.default_slots = slots_per_host}};
  if (rendezvous.given()) return rendezvous_discovery(*this);
  if (uses_slurm_allocation(*this)) {
    const int needed = workers.value_or(min_workers.value_or(0)) + spares.value_or(0);
    return gw::discovery::slurm{gw::discovery::slurm_options{.slots = slots_per_host, .min_total_slots = needed}};
  }
  const int local_slots = slots_per_host.value_or(workers.value_or(1));
  if (join) return gw::discovery::join{*join, {host_name.value_or(""), local_slots}};
  if (listen || slots_per_host) return gw::discovery::fixed{"localhost", local_slots};
  return gw::discovery::fixed{"localhost", max_size(*this) + spares.value_or(0)};
}

gw::job_options job_settings::options() const {
  gw::job_options result{.min_workers = min_workers.value_or(workers.value_or(1)),
                         .max_workers = max_size(*this),
                         .start_workers = workers.value_or(0),
                         .size_multiple = size_multiple.value_or(1),
                         .spares = spares.value_or(0),
                         .replace_lost = !no_replace,
                         .drop_hosts_whole = drop_hosts_whole,
                         .reset_limit = reset_limit,
                         .growth_counts_as_reset = growth_counts_as_reset,
                         .progress_timeout = progress_timeout,
                         .call_timeout = call_timeout};
  result.host_failure_limit = std::max(result.host_failure_limit, failure_limit.value_or(0));
  result.job_failure_limit = std::max(result.job_failure_limit, failure_limit.value_or(0));
  result.elastic_timeout = elastic_timeout.value_or(result.elastic_timeout);
  result.heartbeat_timeout = heartbeat_timeout.value_or(result.heartbeat_timeout);
  result.start_timeout = start_timeout.value_or(result.start_timeout);
  result.grace_period = grace_period.value_or(result.grace_period);
  if (shortest_cooldown) result.cooldown = gw::cooldown_range{*shortest_cooldown, *longest_cooldown};
  result.placement = {.resources = resources_per_worker,
                      .strategy = gw::parse_strategy(strategy),
                      .own_devices_only = own_devices_only,
                      .pin_cpus = pin_cpus,
                      .waits_for_hosts = has_dynamic_hosts()};
  if (!host_resources.empty()) result.nodes = {{.resources = host_resources}};
  if (listen) result.listen_on(*listen);
  result.interfaces = interfaces;
  if (!port_range.empty()) result.ports = gw::port_range::parse(port_range);
  result.encrypt = !no_encryption;
  result.trace_file = trace;
  if (!metrics.empty()) gw::add_metrics_server(result, metrics);
  result.remote.ssh_arguments = ssh_arguments;
  if (launcher != "auto") result.remote.method = launcher == "ssh" ? gw::remote_method::ssh : gw::remote_method::srun;
  return result;
}

gw::job_options job_settings::driver_options(const gw::any_discovery& hosts_source) const {
  gw::job_options result = options();
  if (!has_dynamic_hosts()) {
    // Fail now, instead of waiting for slots that cannot appear.
    const int needed = gw::workers_needed(gw::roles_of(result).front(), true);
    gw::assign_slots(hosts_source.discover(result.start_timeout), needed, needed);
  }
  result.on_event = event_sink(events, hosts_source.as_rendezvous() != nullptr, verbose);
  return result;
}

gw::job_result job_settings::execute(gw::any_transport chosen, const gw::worker_function& work,
                                     const std::function<void(gw::job_options&)>& adjust) const {
  require_flags(!logs_to_stdout(), "--trace and --events cannot be - here, because the result goes to standard output");
  const bool threads = transport == "inproc";
  // Agents and workers have the driver's flags, but must not touch the driver's files.
  if (!threads && gw::is_agent_or_worker()) return gw::any_job{gw::discovery::fixed{"localhost"}, chosen}.execute(work);

  job_settings sized = *this;
  if (const int launched = launched_processes();
      launched > 1 && !threads && !workers && !max_workers && !has_dynamic_hosts()) {
    sized.max_workers = std::max(launched, min_workers.value_or(1));  // Use all processes of the other launcher.
  }
  gw::any_discovery hosts_source = sized.discovery();
  gw::job_options settings = sized.driver_options(hosts_source);
  adjust(settings);
  const gw::any_job job{std::move(hosts_source), chosen, std::move(settings),
                        threads ? gw::workers_as::threads : gw::workers_as::processes};
  gw::job_result result = job.execute(work);
  if (verbose) print_summary(result);
  return result;
}

}  // namespace cli
