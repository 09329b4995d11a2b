#pragma once

#include <functional>
#include <limits>
#include <string>
#include <utility>

#include <gangway/core/error.hpp>

#include "flags.hpp"
#include "job_settings.hpp"

// The flags that all subcommands with a job share. They fill in a `job_settings`.
namespace cli {

inline constexpr int max_workers_in_flag = 1 << 16;

inline void add_size_flags(CLI::App& flags, job_settings& job) {
  constexpr int most = max_workers_in_flag;
  add_number(flags, "-n,--num-proc", job.workers, 1, most,
             "Workers to start with (also -np; default 1, or every slot)");
  add_number(flags, "--min-np,--min-num-proc", job.min_workers, 1, most,
             "Minimum number of workers; with fewer, the job waits (default -n)");
  add_number(flags, "--max-np,--max-num-proc", job.max_workers, 1, most,
             "Maximum number of workers; the job grows while there are free slots");
  add_number(flags, "--size-multiple", job.size_multiple, 1, most, "Keep the number of workers a multiple of N");
  add_number(flags, "--spares", job.spares, 0, most, "Extra workers, kept on standby to replace lost ones");
  add_text(flags, "--transport", "NAME", job.transport,
           "How workers communicate; inproc runs them as threads (default auto)")
      ->check(CLI::IsMember({"auto", "tcp", "shm", "inproc"}))
      ->envname("GANGWAY_TRANSPORT");
}

inline void add_host_flags(CLI::App& flags, job_settings& job) {
  const auto store_hosts = [&job](const std::string& text) { job.hosts = text; };
  auto* list = add_value(flags, "-H,--hosts", "LIST", store_hosts, "Hosts and their slots, as in a:2,b:4");
  auto* file =
      add_text(flags, "--hostfile", "FILE", job.hostfile, "One host per line; edit the file to resize the job");
  auto* script = add_text(flags, "--host-discovery-script", "COMMAND", job.discovery_script,
                          "Run this every second; it prints one host per line");
  auto* nodes = add_text(flags, "--nodelist", "LIST", job.nodelist, "Hosts in Slurm's notation, as in gpu[01-04,7]");
  list->excludes(file, script, nodes);
  file->excludes(script, nodes);
  script->excludes(nodes);
  add_number(flags, "--slots-per-host", job.slots_per_host, 1, max_workers_in_flag,
             "Slots of each host that is listed without a count");
}

/// The flags for reaching other machines, and for letting them join.
inline void add_remote_flags(CLI::App& flags, job_settings& job) {
  add_text(flags, "--launcher", "NAME", job.launcher,
           "How to reach hosts (default srun in a Slurm allocation, else ssh)")
      ->check(CLI::IsMember({"auto", "ssh", "srun"}));
  const auto add_for_ssh = [&](const char* name, const char* value_name, const char* ssh_flag, const char* help) {
    const auto store = [&job, ssh_flag](const std::string& text) {
      job.ssh_arguments.insert(job.ssh_arguments.end(), {ssh_flag, text});
    };
    add_value(flags, name, value_name, store, help)->trigger_on_parse();
  };
  add_for_ssh("--ssh-config", "FILE", "-F", "Use this file instead of ~/.ssh/config");
  add_for_ssh("-p,--ssh-port", "PORT", "-p", "The port of each host's sshd");
  add_for_ssh("-i,--ssh-identity-file", "FILE", "-i", "The private key to log in with");
  add_for_ssh("--ssh-option", "NAME=VALUE", "-o", "Any other ssh option; may be repeated");
  const auto store_interfaces = [&job](const std::string& list) {
    job.interfaces = list_items(list, ", ");
    if (job.interfaces.empty()) throw CLI::ValidationError{"--network-interface", "the value is empty"};
  };
  add_value(flags, "--network-interface,--network-interfaces", "NAME,...", store_interfaces,
            "Use only the networks of these interfaces on the driver's machine");
  add_text(flags, "--port-range", "FIRST-LAST", job.port_range, "Listen only on these ports, unless a flag names one");
  flags.add_flag("--no-encryption", job.no_encryption,
                 "Send the workers' own data between machines in the clear, on a network that you trust");

  auto* listen = add_text(flags, "--listen", "[ADDRESS:]PORT", job.listen, "Accept hosts that connect with --join");
  add_text(flags, "--join", "HOST:PORT", job.join, "Add this machine to the job that listens there")->excludes(listen);
  add_text(flags, "--host-name", "NAME", job.host_name,
           "This machine's name in the job, with --join, etcd or Kubernetes");
}

/// The flags with which hosts that all run the same command find each other.
inline void add_rendezvous_flags(CLI::App& flags, rendezvous_settings& settings) {
  auto* etcd = add_text(flags, "--etcd", "URL,...", settings.etcd, "Find the other hosts through this etcd cluster");
  auto* job = add_text(flags, "--etcd-job", "NAME", settings.etcd_job, "Hosts that give the same name form one job");
  etcd->needs(job);
  job->needs(etcd);
  add_text(flags, "--etcd-cacert", "FILE", settings.etcd_ca, "Trust only this certificate authority")->needs(etcd);
  add_text(flags, "--etcd-cert", "FILE", settings.etcd_certificate, "This host's client certificate")->needs(etcd);
  add_text(flags, "--etcd-key", "FILE", settings.etcd_key, "The client certificate's private key")
      ->needs("--etcd-cert");
  add_text(flags, "--etcd-user", "NAME", settings.etcd_user,
           "Log in as this user, with the password in ETCDCTL_PASSWORD")
      ->needs(etcd);
  add_number(flags, "--etcd-lease", settings.etcd_lease_seconds, 2, 3600,
             "How long a lost host stays listed or elected (default 10)")
      ->type_name("SECONDS")
      ->needs(etcd);

  auto* service = add_text(flags, "--kubernetes-service", "NAME", settings.kubernetes_service,
                           "Use this service's pods as the hosts");
  auto* pods = add_text(flags, "--kubernetes-pods", "SELECTOR", settings.kubernetes_pods,
                        "Use the pods with these labels as the hosts");
  service->excludes(pods, etcd);
  pods->excludes(etcd);
  add_number(flags, "--kubernetes-port", settings.kubernetes_port, 1, 65535,
             "The port that the driver listens on (default 29450)")
      ->excludes(etcd);
  add_number(flags, "--kubernetes-lease", settings.kubernetes_lease_seconds, 2, 3600,
             "How long a lost driver stays elected (default 10)")
      ->type_name("SECONDS")
      ->excludes(etcd);
  add_text(flags, "--kubernetes-account", "DIR", settings.kubernetes_account,
           "Service account folder with token, ca.crt and namespace (default the pod's)")
      ->excludes(etcd);
}

inline void add_failure_flags(CLI::App& flags, job_settings& job) {
  add_number(flags, "--reset-limit", job.reset_limit, 0, std::numeric_limits<int>::max(),
             "Allow at most N regroupings or restarts");
  flags.add_flag("--no-replace", job.no_replace, "Do not replace lost workers; the job shrinks permanently");
  flags.add_flag("--drop-hosts-whole", job.drop_hosts_whole, "When a worker is lost, drop all workers on its host");
  const auto store_cooldown = [&job](const CLI::results_t& range) {
    job.shortest_cooldown = parse_seconds("--blacklist-cooldown-range", range.at(0));
    job.longest_cooldown = parse_seconds("--blacklist-cooldown-range", range.at(1));
    return true;
  };
  flags
      .add_option("--blacklist-cooldown-range", store_cooldown,
                  "Seconds until a blacklisted host is retried (default never)")
      ->type_size(2)
      ->type_name("LO HI");
  add_seconds(flags, "--elastic-timeout", job.elastic_timeout, "How long to wait for enough workers (default 600)");
  add_seconds(flags, "--heartbeat-timeout", job.heartbeat_timeout,
              "Drop a worker or agent that sends no heartbeat for this long (default 10)");
  add_seconds(flags, "--progress-timeout", job.progress_timeout,
              "Replace stuck workers after this long without a commit, or in a gang, without output");
  add_seconds(flags, "--start-timeout", job.start_timeout, "How long a worker may take to connect (default 60)");
  add_seconds(flags, "--call-timeout", job.call_timeout,
              "How long one collective may take (default 300; partition and dispatch: 3600)");
  add_seconds(flags, "--grace-period", job.grace_period, "How long a signalled worker has before SIGKILL (default 30)");
}

/// Adds all job flags. After parsing it calls `check_subcommand`, then checks the job flags. A `gangway::error` from
/// either is reported as a usage error.
inline void add_job_flags(CLI::App& flags, job_settings& job, std::function<void()> check_subcommand = {}) {
  const std::string previous_group = flags.option_defaults()->get_group();
  flags.option_defaults()->group("Workers");
  add_size_flags(flags, job);
  flags.option_defaults()->group("Hosts (default this machine, or the Slurm allocation)");
  add_host_flags(flags, job);
  flags.option_defaults()->group("Other machines");
  add_remote_flags(flags, job);
  flags.option_defaults()->group("etcd and Kubernetes");
  add_rendezvous_flags(flags, job.rendezvous);
  flags.option_defaults()->group("Failures");
  add_failure_flags(flags, job);
  flags.option_defaults()->group("Events");
  add_text(flags, "--events", "FILE", job.events, "Write the job's events to this file, as JSON lines");
  add_text(flags, "--trace", "FILE", job.trace, "Write a Perfetto trace of each worker's calls and regroupings");
  add_text(flags, "--metrics", "[ADDRESS:]PORT", job.metrics,
           "Serve metrics for Prometheus (default address loopback)");
  flags.add_flag("--verbose", job.verbose, "Print the events and a final summary on standard error");
  flags.option_defaults()->group(previous_group);
  flags.parse_complete_callback([&job, check_subcommand = std::move(check_subcommand)] {
    try {
      if (check_subcommand) check_subcommand();
      job.check();
    } catch (const gangway::error& failure) {
      throw CLI::ValidationError{failure.what()};
    }
  });
}

}  // namespace cli
