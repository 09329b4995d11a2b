#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <unistd.h>

#include <gangway/core/error.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/foreground.hpp>
#include <gangway/launch/output_log.hpp>
#include <gangway/launch/process_launcher.hpp>
#include <gangway/launch/torchrun.hpp>
#include <gangway/probe/automatic.hpp>

#include "run_command.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
namespace gw = gangway;

/// torchrun treats every program as a Python script. Here, a program that can run by itself is started directly.
bool needs_python(const run_command& run) {
  if (run.no_python || run.is_module || run.run_path) return run.is_module || run.run_path;
  const std::string& file = run.program.front();
  const bool is_executable = ::access(file.c_str(), X_OK) == 0;
  if (file.ends_with(".py")) return run.torchrun.given() || (!is_executable && fs::exists(file));
  return run.torchrun.given() && !is_executable && fs::is_regular_file(file);
}

std::string python_interpreter() {
  const char* configured = std::getenv("PYTHON_EXEC");
  return configured != nullptr && *configured != '\0' ? configured : "python3";
}

std::vector<std::string> python_arguments(const run_command& run) {
  if (run.run_path) return gw::torchrun_run_path_arguments();
  if (run.is_module) return {"-u", "-m"};
  return {"-u"};
}

gw::command worker_command(const run_command& run) {
  if (run.program.empty()) return {};
  const bool is_script = needs_python(run);
  std::vector<std::string> words;
  if (is_script) {
    words = python_arguments(run);
    words.insert(words.begin(), python_interpreter());
  }
  // torchrun's parser takes the first `--` for its own, even if it comes right after the script.
  const bool drops_dashes =
      run.torchrun.given() && !run.program_follows_dashes && run.program.size() > 1 && run.program[1] == "--";
  words.push_back(run.program.front());
  words.insert(words.end(), run.program.begin() + (drops_dashes ? 2 : 1), run.program.end());
  gw::command workers{.program = words.front(),
                      .arguments = {words.begin() + 1, words.end()},
                      .environment = {{"GANGWAY_TRANSPORT", run.job.transport}}};
  if (run.torch_store.value_or(is_script || run.torchrun.given() || gw::may_run_python(workers))) {
    workers.environment["TORCHELASTIC_USE_AGENT_STORE"] = "True";
  }
  if (run.torchrun.id) workers.environment["TORCHELASTIC_RUN_ID"] = run.torchrun.id;
  if (run.torchrun.role) workers.environment["ROLE_NAME"] = run.torchrun.role;
  if (run.torchrun.given() || run.stop_signals) {
    workers.environment["TORCHELASTIC_SIGNALS_TO_HANDLE"] = run.stop_signals.value_or("SIGTERM,SIGINT,SIGHUP,SIGQUIT");
  }
  return workers;
}

gw::torchrun_options agent_options(const run_command& run) {
  gw::torchrun_options options = run.torchrun.for_agent(run.agent);
  options.substitutes_local_rank = run.torchrun.given() || run.program.empty() || needs_python(run);
  return options;
}

/// A job that never regrouped needs no summary: its result or error says everything.
bool has_regrouped(const gw::job_result& result) {
  return result.resets > 0 || (!result.failure && result.time_lost > gw::duration{});
}

}  // namespace

void run_command::check() const {
  require_flags(!is_module || !no_python || run_path, "--module excludes --no-python");
  if (stop_signals) gw::torchrun_signals(*stop_signals);
  torchrun.check(job);
}

int run_command::run() const {
  // Agents rerun this command line, and must not take part in choosing the driver.
  gw::become_torchrun_agent_if_asked(gw::probe::automatic{}, agent_options(*this));
  const node_plan plan = torchrun.plan(job);
  const job_settings& settings = plan.job;
  const gw::command workers = worker_command(*this);
  auto on_output = gw::open_output_log(
      {.prefix = !no_prefix, .timestamps = timestamps, .stderr_only = job.logs_to_stdout(), .folder = output_folder});
  gw::any_discovery discovery = plan.master ? gw::any_discovery{*plan.master} : settings.discovery();
  gw::job_options options = settings.driver_options(discovery);
  options.on_output = std::move(on_output);
  gw::add_console_log(options);
  gw::launcher launch = gw::process_launcher(workers, gw::this_program(), options.remote);

  gw::worker_source source{.discovery = std::move(discovery),
                           .launch = std::move(launch),
                           .any_program = true,
                           .program_for_joining_hosts = workers,
                           .node = plan.node};
  gw::foreground_options foreground;
  if (stop_signals) foreground.stop_signals = gw::torchrun_signals(*stop_signals);

  const gw::job_result result = gw::run_in_foreground(std::move(options), std::move(source), foreground);
  if (job.verbose || has_regrouped(result)) print_summary(result);
  gw::write_console(job.logs_to_stdout() ? stderr : stdout, result.output);
  if (result.failure) {
    gw::record_torchrun_failure(*result.failure);
    throw gw::error{*result.failure};
  }
  return 0;
}

}  // namespace cli
