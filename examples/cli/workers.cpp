#include <cstdio>
#include <cstdlib>
#include <utility>

#include <gangway/cluster/environment.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/transport/automatic.hpp>
#include <gangway/transport/inproc.hpp>
#include <gangway/transport/shm.hpp>
#include <gangway/transport/tcp.hpp>

#include "task_monitor.hpp"
#include "workers.hpp"

namespace cli {
namespace {

namespace gw = gangway;

gw::any_transport transport_named(std::string_view name) {
  if (name == "inproc") return gw::any_transport::of<gw::transport::inproc>();
  if (name == "tcp") return gw::any_transport::of<gw::transport::tcp>();
  if (name == "shm") return gw::any_transport::of<gw::transport::shm>();
  return gw::any_transport::of<gw::transport::automatic>();
}

// An outcome is one of these marks, and then the result or the message.
constexpr char succeeded = '+';
constexpr char refused = '-';

/// Bad input is an outcome and not a failure of the workers, whom the driver would only replace.
std::string attempt(const task& what, gw::process_group& group, gw::basic_state& state,
                    const gw::progress_callback& on_progress) {
  try {
    return succeeded + what.work(group, state, on_progress);
  } catch (const gw::error& failure) {
    if (group.failure()) throw;
    return refused + std::string{failure.what()};
  }
}

int conclude(const task& what, const std::string& outcome) {
  if (!outcome.starts_with(succeeded)) throw gw::error{gw::errc::bad_input, outcome.substr(1)};
  what.deliver(outcome.substr(1));
  return 0;
}

/// Passes on a change of stage or of whole percent, so that a long job's log stays short.
gw::progress_callback thinned(gw::progress_callback report) {
  return [report = std::move(report), last = std::pair<std::string, std::uint64_t>{}](const gw::progress& now) mutable {
    const std::pair next{std::string{now.stage}, now.total == 0 ? 0 : 100 * now.done / now.total};
    if (std::exchange(last, next) != next) report(now);
  };
}

gw::job_result run_elastic_job(const job_settings& job, const task& what) {
  task_monitor monitor;
  const auto work = [&](gw::worker& self) {
    const auto state = what.make_state();
    self.elastic(*state, [&](gw::process_group& group) {
      const auto report = [&](const gw::progress& now) {
        if (group.rank() > 0) return;
        const std::string line = task_monitor::line_for(group.generation(), now);
        job.transport == "inproc" ? monitor.take_reports(line) : gw::detail::print_now(stdout, line);
      };
      std::string outcome = attempt(what, group, *state, thinned(report));
      if (group.rank() == 0) self.publish(std::move(outcome));
    });
  };
  return job.execute(transport_named(job.transport), work, [&](gw::job_options& sinks) { monitor.attach_to(sinks); });
}

/// False in the agents and workers that `run_task` starts.
bool is_first_process() {
  static const bool first = [] {
    constexpr const char* mark = "GANGWAY_COMMAND_STARTED";
    if (std::getenv(mark) != nullptr) return false;
    ::setenv(mark, "1", 1);
    ::unsetenv("GANGWAY_WORKER");  // Under `gangway run`, this is one of a gang like any other program.
    return true;
  }();
  return first;
}

bool joins_another_launcher(const job_settings& job) {
  return is_first_process() && gw::has_group_environment() && !job.asks_for_a_job() &&
         (!job.workers || gw::detail::variable("WORLD_SIZE") == std::to_string(*job.workers));
}

int run_among_given_processes(const job_settings& job, const task& what) {
  if (job.transport == "inproc") {
    gw::detail::fail(gw::errc::invalid_argument, "inproc cannot join the processes of another launcher");
  }
  auto group = gw::join_from_environment(transport_named(job.transport));
  const auto state = what.make_state();
  state->sync(group);
  progress_line line{group.rank() == 0};
  const std::string outcome = attempt(what, group, *state, line.callback());
  line.erase();
  if (group.rank() == 0) return conclude(what, outcome);
  return outcome.starts_with(succeeded) ? 0 : 1;
}

}  // namespace

bool speaks_to_user(const job_settings& job) {
  return joins_another_launcher(job) ? gw::detail::number_variable("RANK", 0, gw::detail::largest_group) == 0
                                     : is_first_process();
}

std::optional<std::string> handed_down(const char* variable, const std::function<std::optional<std::string>()>& make) {
  if (!is_first_process()) return gw::detail::variable(variable);
  auto value = make();
  ::setenv(variable, value.value_or("").c_str(), 1);
  return value;
}

int run_task(const job_settings& job, const task& what) {
  if (joins_another_launcher(job)) return run_among_given_processes(job, what);
  const gw::job_result result = run_elastic_job(job, what);
  if (result.failure) throw gw::error{*result.failure};
  if (result.output.empty()) gw::detail::fail(gw::errc::job_failed, "the workers left without a result");
  return conclude(what, result.output);
}

}  // namespace cli
