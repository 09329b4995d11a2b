#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <unistd.h>

#include <gangway/core/error.hpp>
#include <gangway/discovery/slurm.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/foreground.hpp>
#include <gangway/launch/output_log.hpp>
#include <gangway/launch/process_launcher.hpp>
#include <gangway/launch/torchrun.hpp>
#include <gangway/probe/automatic.hpp>
#include <gangway/probe/take_inventory.hpp>

#include "run_command.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
namespace gw = gangway;

constexpr int default_static_port = 29500;
constexpr int default_c10d_port = 29400;
constexpr std::chrono::minutes default_join_timeout{10};
/// Keeps nodes times workers per node from overflowing.
constexpr int max_job_size = 1 << 20;

bool has_host_flags(const job_settings& job) { return job.hosts || job.nodelist || job.has_dynamic_hosts(); }

bool is_static(const torchrun_settings& flags) { return flags.backend.value_or("static") == "static"; }

bool uses_endpoint(const torchrun_settings& flags) {
  return flags.max_nodes > 1 && (flags.endpoint || flags.master_address || flags.master_port || flags.node_rank);
}

gw::torchrun_endpoint endpoint_of(const torchrun_settings& flags) {
  const int port = is_static(flags) ? flags.master_port.value_or(default_static_port) : default_c10d_port;
  return {flags.endpoint.value_or(flags.master_address.value_or("localhost")), static_cast<std::uint16_t>(port)};
}

void listen_or_join(const torchrun_settings& flags, job_settings& job) {
  const gw::torchrun_endpoint endpoint = endpoint_of(flags);
  const gw::torchrun_node node =
      endpoint.choose_driver(is_static(flags) && flags.node_rank ? std::optional{flags.node_rank == 0} : flags.is_host);
  if (node.drives) {
    job.listen = std::to_string(endpoint.port());
    return;
  }
  job.join = node.driver_address;
  if (!job.start_timeout) job.start_timeout = job.elastic_timeout.value_or(default_join_timeout);
  if (!node.host_name.empty()) job.host_name = node.host_name;
}

/// torchrun treats every program as a Python script. Here, a program that can run by itself is started directly.
bool needs_python(const run_command& run) {
  if (run.no_python || run.is_module) return run.is_module;
  const std::string& file = run.program.front();
  const bool is_executable = ::access(file.c_str(), X_OK) == 0;
  if (file.ends_with(".py")) return run.torchrun.given() || (!is_executable && fs::exists(file));
  return run.torchrun.given() && !is_executable && fs::is_regular_file(file);
}

std::string python_interpreter() {
  const char* configured = std::getenv("PYTHON_EXEC");
  return configured != nullptr && *configured != '\0' ? configured : "python3";
}

gw::command worker_command(const run_command& run) {
  if (run.program.empty()) return {};
  std::vector<std::string> words = run.program;
  const bool is_script = needs_python(run);
  if (run.is_module) words.insert(words.begin(), "-m");
  if (is_script) words.insert(words.begin(), {python_interpreter(), "-u"});
  gw::command workers{.program = words.front(),
                      .arguments = {words.begin() + 1, words.end()},
                      .environment = {{"GANGWAY_TRANSPORT", run.job.transport}}};
  const std::string name = fs::path{workers.program}.filename();
  const bool is_python = is_script || name.starts_with("python") || name.ends_with(".py");
  if (run.torch_store.value_or(is_python || run.torchrun.given())) {
    workers.environment["TORCHELASTIC_USE_AGENT_STORE"] = "True";
  }
  if (run.torchrun.id) workers.environment["TORCHELASTIC_RUN_ID"] = run.torchrun.id;
  if (run.torchrun.role) workers.environment["ROLE_NAME"] = run.torchrun.role;
  return workers;
}

/// A job that never regrouped needs no summary: its result or error says everything.
bool has_regrouped(const gw::job_result& result) {
  return result.resets > 0 || (!result.failure && result.time_lost > gw::duration{});
}

}  // namespace

void torchrun_settings::check(const job_settings& job) const {
  require_flags(is_static(*this) || backend == "c10d", "--rdzv-backend must be static or c10d; for etcd, use --etcd");
  require_flags(!standalone || max_nodes.value_or(1) == 1, "--standalone is for one node, but --nnodes allows more");
  require_flags(!is_static(*this) || node_rank.value_or(0) < max_nodes.value_or(1),
                "--node-rank must be less than --nnodes");
  if (uses_endpoint(*this)) {
    require_flags(!has_host_flags(job), "the hosts join at torchrun's endpoint, so no other flag may name them");
    endpoint_of(*this);
  } else if (max_nodes > 1) {
    require_flags(has_host_flags(job) || gw::discovery::slurm::in_allocation(),
                  "several nodes need --rdzv-endpoint, --master-addr or a flag that names the hosts");
  }
}

job_settings torchrun_settings::applied_to(job_settings job) const {
  if (!given()) return job;
  if (!job.reset_limit) job.reset_limit = max_restarts.value_or(0);
  job.growth_counts_as_reset = false;
  job.failure_limit = std::min(*job.reset_limit, std::numeric_limits<int>::max() - 1) + 1;
  if (per_node) job.slots_per_host = per_node;
  if (per_node_kind) {
    job.slots_per_host = gw::torchrun_workers_per_node(gw::take_inventory(gw::probe::automatic{}), *per_node_kind);
  }
  if (max_nodes) {
    job.slots_per_host = job.slots_per_host.value_or(1);
    const auto workers_on = [&](std::int64_t nodes) {
      return static_cast<int>(std::min<std::int64_t>(nodes * *job.slots_per_host, max_job_size));
    };
    job.min_workers = workers_on(*min_nodes);
    job.max_workers = workers_on(*max_nodes);
  }
  const bool sets_size = per_node || per_node_kind || max_nodes || standalone;
  if (uses_endpoint(*this)) {
    listen_or_join(*this, job);
  } else if (sets_size && max_nodes.value_or(1) == 1 && !has_host_flags(job)) {
    // One node means this machine, even in a Slurm allocation.
    job.hosts = "localhost";
    job.slots_per_host = job.slots_per_host.value_or(job.workers.value_or(1));
  }
  return job;
}

int run_command::run() const {
  // Agents rerun this command line, and must not take part in choosing the driver.
  gw::become_agent_if_asked(gw::probe::automatic{});
  const job_settings settings = torchrun.applied_to(job);
  const gw::command workers = worker_command(*this);
  auto on_output = gw::open_output_log(
      {.prefix = !no_prefix, .timestamps = timestamps, .stderr_only = job.logs_to_stdout(), .folder = output_folder});
  gw::any_discovery discovery = settings.discovery();
  gw::job_options options = settings.driver_options(discovery);
  options.on_output = std::move(on_output);
  gw::add_console_log(options);
  gw::launcher launch = gw::process_launcher(workers, gw::this_program(), options.remote);

  const gw::job_result result = gw::run_in_foreground(std::move(options), {.discovery = std::move(discovery),
                                                                           .launch = std::move(launch),
                                                                           .any_program = true,
                                                                           .program_for_joining_hosts = workers});
  if (job.verbose || has_regrouped(result)) print_summary(result);
  if (result.failure) throw gw::error{*result.failure};
  gw::write_console(job.logs_to_stdout() ? stderr : stdout, result.output);
  return 0;
}

}  // namespace cli
