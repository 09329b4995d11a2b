#pragma once

#include <limits>
#include <set>
#include <string>

#include "flags.hpp"
#include "inspect_commands.hpp"
#include "job_flags.hpp"

// The flags of the subcommands in inspect_commands.hpp.
namespace cli {

inline void add_hosts(CLI::App& app, action& chosen) {
  const auto [flags, hosts] =
      add<hosts_command>(app, chosen, "hosts", "Show the hosts and ranks that a job would have");
  flags.add_flag("--json", hosts.json, "Print JSON instead of a table");
  add_job_flags(flags, hosts.job);
  flags.footer("All other job flags are accepted too, so you can paste a job's flags here.");
  const std::set<std::string> hidden{"Other machines", "Failures", "Events", "--transport", "--spares"};
  for (CLI::Option* flag : flags.get_options()) {
    if (hidden.contains(flag->get_group()) || hidden.contains(flag->get_name())) flag->group("");
  }
}

inline void add_status(CLI::App& app, action& chosen) {
  const auto [flags, status] = add<status_command>(app, chosen, "status", "Show your running jobs on this machine");
  auto* pid = add_number(flags, "--pid", status.pid, 1, std::numeric_limits<int>::max(),
                         "Show only the job whose driver has this process ID");
  add_text(flags, "--address", "HOST:PORT", status.address,
           "Query the driver at this address, with the secret in GANGWAY_SECRET_FILE")
      ->excludes(pid);
  flags.add_flag("--json", status.json, "Print JSON instead of a table");
  auto* watch = flags.add_flag("-w,--watch", status.watch, "Keep showing the status, until the jobs have ended");
  add_seconds(flags, "--interval", status.interval, "The time between updates (default 1)")->needs(watch);
}

inline void add_probe(CLI::App& app, action& chosen) {
  const auto [flags, probe] = add<probe_command>(app, chosen, "probe", "Show this host's resources and devices");
  add_text(flags, "--root", "DIR", probe.root, "Read sys, proc and dev under this folder instead of /");
  add_resources(flags, "--resources", probe.resources, "Override the detected amounts");
  add_seconds(flags, "--timeout", probe.timeout, "How long the probes may take (default 20)");
  flags.add_flag("--json", probe.json, "Print JSON instead of tables");
}

inline void add_place(CLI::App& app, action& chosen) {
  const auto [flags, place] =
      add<place_command>(app, chosen, "place", "Show how resource bundles would be placed on nodes");
  add_text(flags, "file", "FILE", place.file, "JSON with nodes, bundles, strategy and selectors")->required();
  flags.add_flag("--json", place.json, "Print JSON instead of one line per bundle");
}

}  // namespace cli
