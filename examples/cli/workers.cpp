#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/cluster/environment.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/group/run_collectively.hpp>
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

/// Stands before a result, which may be empty, to tell it from none.
constexpr char result_mark = '+';

/// Passes on a change of stage or of whole percent, so that a long job's log stays short.
gw::progress_callback thinned(gw::progress_callback report) {
  return [report = std::move(report), last = std::pair<std::string, std::uint64_t>{}](const gw::progress& now) mutable {
    const std::pair next{std::string{now.stage}, now.total == 0 ? 0 : 100 * now.done / now.total};
    if (std::exchange(last, next) != next) report(now);
  };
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

gw::job_result run_elastic_job(const job_settings& job, const task& what) {
  task_monitor monitor;
  const auto work = [&](gw::worker& self) {
    const auto state = what.make_state();
    self.elastic(*state, [&](gw::process_group& group) {
      const auto report = [&](const gw::progress& now) {
        if (group.rank() > 0) return;
        const std::string line = task_monitor::line_for(group.generation(), now);
        // Only the output of a worker that an agent has started goes to the driver.
        is_first_process() ? monitor.take_reports(line) : gw::detail::print_now(stdout, line);
      };
      const job_store store = [&]() -> auto& { return self.store(); };
      try {
        const std::string result = what.work(group, *state, thinned(report), store);
        if (group.rank() == 0) self.publish(result_mark + result);
      } catch (const gw::error& failure) {
        if (group.failure()) throw;
        // With this code the driver ends the job, instead of replacing the workers.
        throw gw::error{gw::errc::bad_input, failure.what()};
      }
    });
  };
  const auto adjust = [&](gw::job_options& options) {
    monitor.attach_to(options);
    // Only by now is it settled which host drives.
    options.on_start = [&](const gw::job_endpoints& started) {
      what.prepare();
      if (what.attend) what.attend(started.store_host, started.store_port, started.secret);
    };
  };
  return job.execute(transport_named(job.transport), work, adjust);
}

bool joins_another_launcher(const job_settings& job) {
  if (!is_first_process() || job.asks_for_a_job()) return false;
  const auto place = gw::detail::detect_launcher();
  return place && place->size > 1 && job.workers.value_or(place->size) == place->size;
}

/// From now on SIGTERM ends the next commit in `roster_change`, and that commit is saved.
gw::detail::sync_options heeding_sigterm() {
  static constinit std::atomic<bool> has_come = false;
  std::signal(SIGTERM, [](int /*number*/) { has_come = true; });
  return {.change_pending = [] { return has_come.load(); }};
}

int run_among_given_processes(const job_settings& job, const task& what) {
  if (job.transport == "inproc") {
    gw::detail::fail(gw::errc::invalid_argument, "inproc cannot join the processes of another launcher");
  }
  auto group = gw::join_from_environment(transport_named(job.transport));
  const auto state = what.make_state();
  gw::detail::private_access::sync(*state, group,
                                   what.keeps_checkpoints ? heeding_sigterm() : gw::detail::sync_options{});
  progress_line line{group.rank() == 0};
  std::string result;
  try {
    gw::run_collectively(group, [&] {
      if (group.rank() == 0) what.prepare();
    });
    result = what.work(group, *state, line.callback(), {});
  } catch (const gw::roster_change&) {
    group.barrier();  // A launcher kills all once one has failed, and rank 0 is still writing.
    if (group.rank() == 0) gw::detail::fail(gw::errc::revoked, "the job was preempted");
    return 1;
  } catch (const gw::error&) {
    if (group.rank() == 0 || group.failure()) throw;
    return 1;  // Rank 0 tells of it.
  }
  line.erase();
  if (group.rank() == 0) what.deliver(result);
  return 0;
}

}  // namespace

bool speaks_to_user() {
  const auto place = gw::detail::detect_launcher();
  return !place || place->rank == 0;
}

int run_task(const job_settings& job, const task& what) {
  if (joins_another_launcher(job)) return run_among_given_processes(job, what);
  const gw::job_result result = run_elastic_job(job, what);
  if (result.failure) throw gw::error{*result.failure};
  if (!result.was_driver) return 0;
  if (result.output.empty()) gw::detail::fail(gw::errc::job_failed, "the workers left without a result");
  what.deliver(result.output.substr(sizeof result_mark));
  return 0;
}

}  // namespace cli
