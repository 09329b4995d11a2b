#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>

namespace gangway {
class any_discovery;
class any_transport;
class worker;
struct job_options;
struct job_result;
}  // namespace gangway

// The values of the job flags, and their translation into the library's options.
namespace cli {

/// The etcd and Kubernetes flags.
struct rendezvous_settings {
  std::string etcd, etcd_job, etcd_ca, etcd_certificate, etcd_key, etcd_user;
  std::optional<int> etcd_lease_seconds;

  std::string kubernetes_service, kubernetes_pods, kubernetes_account;
  std::optional<int> kubernetes_port, kubernetes_lease_seconds;

  bool operator==(const rendezvous_settings&) const = default;

  /// Whether the hosts find each other through etcd or Kubernetes.
  bool given() const { return !etcd.empty() || !kubernetes_service.empty() || !kubernetes_pods.empty(); }
};

/// A flag that was not given keeps the library's default.
struct job_settings {
  std::optional<int> workers, min_workers, max_workers, size_multiple, spares;
  std::string transport = "auto";

  std::optional<std::string> hosts, nodelist;
  std::string hostfile, discovery_script;
  std::optional<int> slots_per_host;
  rendezvous_settings rendezvous;

  std::string launcher = "auto";
  std::vector<std::string> ssh_arguments, interfaces;
  std::optional<std::string> listen, join, host_name;
  std::string port_range;
  bool no_encryption = false;

  std::optional<int> reset_limit, failure_limit;
  bool no_replace = false, drop_hosts_whole = false, growth_counts_as_reset = true;
  std::optional<gangway::duration> shortest_cooldown, longest_cooldown;
  std::optional<gangway::duration> elastic_timeout, heartbeat_timeout, progress_timeout, start_timeout, call_timeout,
      grace_period;

  std::map<std::string, double> resources_per_worker, host_resources;
  std::string strategy = "pack";
  bool own_devices_only = false, pin_cpus = false;

  std::string events, trace, metrics;
  bool verbose = false;

  bool operator==(const job_settings&) const = default;

  /// Whether any job flag other than `-n` and `--transport` was given.
  bool asks_for_a_job() const { return *this != job_settings{.workers = workers, .transport = transport}; }

  /// Whether more hosts can appear later, so that waiting for them makes sense.
  bool has_dynamic_hosts() const {
    return (!hostfile.empty() && hostfile != "-") || !discovery_script.empty() || listen || join || rendezvous.given();
  }

  /// If so, nothing else may be printed on standard output.
  bool logs_to_stdout() const { return events == "-" || trace == "-"; }

  /// Throws if the flags contradict each other. It reads no file, runs no program and contacts no server.
  void check() const;

  gangway::any_discovery discovery() const;

  /// The options without any sinks.
  gangway::job_options options() const;

  /// The options with the sink for `--events` and `--verbose`. Throws if a fixed list of hosts has too few slots.
  gangway::job_options driver_options(const gangway::any_discovery& hosts_source) const;

  /// Runs `work` as a job, and returns its result. Agents and worker processes rerun this command line, so they get
  /// here too, and never return. `adjust` can change the driver's options, and is not called in those processes.
  gangway::job_result execute(gangway::any_transport chosen, const std::function<void(gangway::worker&)>& work,
                              const std::function<void(gangway::job_options&)>& adjust) const;
};

/// Throws `errc::invalid_argument` with `message` unless the flags are `valid`.
void require_flags(bool valid, const std::string& message);

/// Prints the job's summary on standard error, if this process was its driver.
void print_summary(const gangway::job_result& result);

}  // namespace cli
