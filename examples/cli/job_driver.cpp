// The one file of the command that compiles the driver and the agent.
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/job.hpp>
#include <gangway/probe/automatic.hpp>

#include "event_log.hpp"
#include "job_settings.hpp"

namespace cli {
namespace {

namespace gw = gangway;

struct job_plan {
  gw::any_discovery discovery;
  gw::job_options options;
};

job_plan plan_for(const job_settings& job) {
  job_plan plan{job.discovery(), job.options()};
  if (!job.hosts_may_come()) {
    const int needed = gw::detail::workers_needed(gw::detail::roles_of(plan.options).front(), true);
    gw::detail::require_slots(plan.discovery.discover(plan.options.start_timeout), needed);
  }
  // Hosts that all run one command may share a file system, and only the one that drives has events to write.
  plan.options.on_event = [log = std::optional<event_log>{}, &job](const gw::event& what) mutable {
    if (!log) log.emplace(job.events, job.verbose);
    (*log)(what);
  };
  if (plan.discovery.as_rendezvous() == nullptr) plan.options.on_event = event_log{job.events, job.verbose};
  return plan;
}

/// Otherwise the result, or the cause of the failure, is the whole story.
bool has_regrouped(const gw::job_result& result) {
  return result.resets > 0 || (!result.failure && result.time_lost > gw::duration{});
}

/// An error is ignored, since the job's result must not be lost for its summary.
void tell_summary(const gw::job_result& result) {
  if (result.was_driver) std::fprintf(stderr, "gangway: %s", summary(result).c_str());
}

}  // namespace

gw::job_result job_settings::execute(gw::any_transport chosen, const gw::worker_function& work,
                                     const std::function<void(gw::job_options&)>& adjust) const {
  if (logs_to_stdout()) {
    gw::detail::fail(gw::errc::invalid_argument, "--trace and --events need a file here, since the result goes to -");
  }
  const bool threads = transport == "inproc";
  // An agent or a worker has the driver's flags, but must leave the driver's files alone.
  const bool drives = threads || (std::getenv("GANGWAY_AGENT") == nullptr && std::getenv("GANGWAY_WORKER") == nullptr);
  job_settings sized = *this;
  if (const auto place = gw::detail::detect_launcher();
      place && place->size > 1 && !threads && !workers && !max_workers && !hosts_may_come()) {
    sized.max_workers = std::max(place->size, min_workers.value_or(1));  // All the processes of another launcher.
  }
  job_plan plan = drives ? plan_for(sized) : job_plan{gw::discovery::fixed{"localhost"}, {}};
  if (drives) adjust(plan.options);
  const gw::any_job job{std::move(plan.discovery), chosen, std::move(plan.options),
                        threads ? gw::workers_as::threads : gw::workers_as::processes};
  gw::job_result result = job.execute(work);
  if (verbose) tell_summary(result);
  return result;
}

int job_settings::run(const gw::command& program, std::function<void(const gw::worker_output&)> on_output) const {
  gw::become_agent_if_asked(gw::probe::automatic{});
  job_plan plan = plan_for(*this);
  plan.options.on_output = std::move(on_output);
  gw::launcher launch = gw::process_launcher(program, gw::this_program(), plan.options.remote);
  gw::detail::add_console_log(plan.options);
  const auto drive = [&] {
    gw::job_result result = gw::detail::run_in_foreground(
        std::move(plan.options), {std::move(plan.discovery), std::move(launch), /*any_program=*/true, program});
    if (verbose || has_regrouped(result)) tell_summary(result);
    return result;
  };
  return gw::detail::report(drive, logs_to_stdout() ? stderr : stdout);
}

}  // namespace cli
