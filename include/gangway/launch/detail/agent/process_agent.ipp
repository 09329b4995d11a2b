#pragma once

#include <algorithm>
#include <csignal>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <asio/posix/stream_descriptor.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <fcntl.h>
#include <sys/wait.h>

#include <gangway/core/detail/os/process_supervisor.hpp>
#include <gangway/core/detail/secret_in_memory.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>
#include <gangway/launch/detail/agent/agent.hpp>
#include <gangway/launch/detail/agent/debugger_watch.hpp>
#include <gangway/launch/detail/agent/process_agent.hpp>
#include <gangway/launch/detail/agent/scoped_affinity.hpp>
#include <gangway/launch/detail/agent/subreaper.hpp>
#include <gangway/launch/detail/agent/usage_sampler.hpp>
#include <gangway/launch/detail/agent/worker_tree.hpp>

namespace gangway::detail::control {

/// Starts the worker processes, and reports their output, stops and exits to the driver.
class process_agent final : public agent {
 public:
  process_agent(const agent_config& settings, const any_probe& probe, command program, worker_adapter& adapter,
                int subreaper)
      : agent{settings, host_devices{probe, settings, /*sets_visibility=*/true}},
        program_{std::move(program)},
        adapter_{adapter},
        secret_file_{secret_in_memory(settings.secret)},
        subreaper_{subreaper} {
    await_signal();
    await_tick();
  }

 private:
  static constexpr duration tick_interval = std::chrono::milliseconds{100};
  static constexpr unsigned ticks_per_search = 50;  ///< A search for a debugger reads all of /proc.
  static constexpr duration regrouping_time = std::chrono::microseconds{500};  ///< For each of this host's workers.

  struct worker_process {
    std::unique_ptr<death_watch::watcher> watch;
    worker_tree tree;
    debugger_watch debugger;
    std::optional<exit_status> status;  ///< Of the first process.
    bool is_stopped = false;
  };

  void start(const start_worker& order) override {
    const worker_id id = order.worker;
    auto watch = std::make_unique<death_watch::watcher>([this, id] { post([this, id] { report(worker_died{id}); }); });
    command program = program_;
    program.output = program.errors = stream::pipe;
    add_driver_variables(program);
    program.environment["GANGWAY_WORKER"] = std::to_string(id);
    program.environment["GANGWAY_SLOT"] = std::to_string(order.slot);
    program.environment["GANGWAY_SECRET_FILE"] = secret_file_.path();
    program.environment["GANGWAY_LIFELINE"] = watch->path();
    if (order.assigned_devices) devices().add_variables(program, *order.assigned_devices);
    if (order.ranks) is_lone_ = order.ranks->place.size == 1;
    if (is_lone_ && workers_.empty()) program.input = stream::inherit;
    const duration grace_period = machine().config()->grace_period;
    if (subreaper_ >= 0) reserve_time_to_quit(std::exchange(subreaper_, -1), grace_period);
    try {
      const scoped_affinity bound{adapter_.prepare(order, machine().config()->job, program)};
      const scoped_worker_mark mark{id};
      supervisor_.start(id, program);
    } catch (const error&) {
      adapter_.finish(id);
      throw;
    }
    const pid_t pid = supervisor_.pid(id);
    const worker_tree tree{id, pid, *watch, grace_period};
    workers_.emplace(id, worker_process{std::move(watch), tree});
    census_.reset();
    report(worker_spawned{id, pid});
    usage_.add(id, pid, machine().config()->heartbeat_interval);
  }

  void on_gang_forming() override { adapter_.on_gang_forming(); }

  void signal(const signal_worker& order) override {
    if (const auto found = workers_.find(order.worker); found != workers_.end())
      found->second.tree.signal(order, census());
  }

  /// One census serves a whole batch of orders.
  process_census& census() {
    if (census_) return *census_;
    std::map<worker_id, pid_t> firsts;
    for (const auto& [id, worker] : workers_) firsts.emplace(id, worker.tree.first());
    post([this] { census_.reset(); });
    return census_.emplace(std::move(firsts));
  }

  /// While the driver is behind, the workers' pipes are not read, and their exits are noticed through SIGCHLD alone.
  void resume_output() override {
    if (!machine().wants_output() || std::exchange(awaits_events_, true)) return;
    events_.async_wait(asio::posix::descriptor_base::wait_read, [this](std::error_code cancelled) {
      if (cancelled) return;
      awaits_events_ = false;
      forward(supervisor_.take_events());
      if (!new_exits_.empty()) reap_children();
      resume_output();
    });
  }

  void forward(const std::vector<process_event>& events) {
    for (const process_event& each : events) {
      if (each.kind != process_event::exited) {
        report(adapter_.on_output(each.key, each.kind == process_event::errors, each.bytes));
        continue;
      }
      workers_.at(each.key).status = each.status;
      workers_.at(each.key).tree.on_first_exited();
      new_exits_.push_back(each.key);
    }
  }

  /// Reports the workers whose first process has just exited, and then those whose last has.
  void report_exits() {
    census_.reset();
    std::vector<worker_id> gone;
    for (const auto& [id, worker] : workers_) {
      if (worker.status && worker.tree.is_gone(census())) gone.push_back(id);
    }
    for (const worker_id id : std::exchange(new_exits_, {})) {
      std::erase(gone, id) > 0 ? finish(id) : report(exit_of(id, true));
    }
    for (const worker_id id : gone) finish(id);
  }

  /// The driver already knows of a worker that was killed in the job, and the survivors are regrouping. A census, and
  /// the replacement that follows it, would take their cores, so both wait for an early tick.
  void report_exits_soon() {
    const auto was_killed_in_job = [&](worker_id id) {
      const worker_process& worker = workers_.at(id);
      return worker.watch->holder_pid() != 0 && worker.status->signal != 0;
    };
    if (new_exits_.empty() || !std::ranges::all_of(new_exits_, was_killed_in_job)) return report_exits();
    const duration delay = regrouping_time * std::ssize(workers_);
    if (timer_.expiry() > clock::now() + delay) await_tick(delay);
  }

  worker_exited exit_of(worker_id id, bool descendants_remain) {
    worker_exited exited{.worker = id, .status = *workers_.at(id).status, .descendants_remain = descendants_remain};
    adapter_.add_recorded_error(exited);
    return exited;
  }

  void finish(worker_id id) {
    forward(supervisor_.take_events(id));
    worker_exited exited = exit_of(id, false);
    for (worker_printed& end : adapter_.finish(id)) report(std::move(end));
    supervisor_.remove(id);
    workers_.erase(id);
    census_.reset();
    report(std::move(exited));
  }

  void await_signal() {
    signals_.async_wait([this](std::error_code cancelled, int number) {
      if (cancelled) return;
      if (number == SIGTERM) report(leaving{});
      reap_children();
      report_stops();
      await_signal();
    });
  }

  void await_tick(duration delay = tick_interval) {
    timer_.expires_after(delay);
    timer_.async_wait([this](std::error_code cancelled) {
      if (cancelled) return;
      const bool searches = ++ticks_ % ticks_per_search == 0;
      for (auto& [id, worker] : workers_) {
        if (worker.tree.is_ending()) worker.tree.tick(census(), !machine().wants_output());
        const pid_t holder = worker.watch->holder_pid();
        if (searches && holder == 0) worker.debugger.search(census().members(id));
        if (worker.debugger.poll(holder != 0 ? holder : worker.tree.first())) {
          report(worker_paused{id, worker.is_stopped, worker.debugger.is_stopped()});
        }
      }
      report_exits();
      await_tick();
    });
  }

  /// This process is a subreaper, so its children are the workers and their orphaned descendants.
  void reap_children() {
    for (;;) {
      siginfo_t info{};
      if (::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return report_exits_soon();
      const auto found = std::ranges::find_if(workers_, [&](const auto& entry) {
        return !entry.second.status && entry.second.tree.first() == info.si_pid;
      });
      if (found == workers_.end()) {
        ::waitpid(info.si_pid, nullptr, WNOHANG);
      } else {
        forward(supervisor_.take_events(found->first));
      }
    }
  }

  void report_stops() {
    for (auto& [id, worker] : workers_) {
      const bool is_stopped = !worker.status && supervisor_.is_stopped(id);
      if (std::exchange(worker.is_stopped, is_stopped) != is_stopped) {
        report(worker_paused{id, is_stopped, worker.debugger.is_stopped()});
      }
    }
  }

  command program_;
  worker_adapter& adapter_;
  shared_memory secret_file_;
  int subreaper_;  ///< Until it has been told the grace period.
  std::map<worker_id, worker_process> workers_;
  std::vector<worker_id> new_exits_;  ///< Not yet reported.
  std::optional<process_census> census_;
  bool is_lone_ = false;  ///< The job began, or last restarted, with one worker.
  process_supervisor supervisor_{group_ends::with_owner};
  asio::posix::stream_descriptor events_{context(), ::fcntl(supervisor_.get(), F_DUPFD_CLOEXEC, 0)};
  bool awaits_events_ = false;
  asio::steady_timer timer_{context()};
  unsigned ticks_ = 0;
  usage_sampler usage_{context(), [this](std::vector<worker_activity> samples) {
                         for (worker_activity& each : samples) each.is_output_blocked = !machine().wants_output();
                         report(heartbeat{.workers = std::move(samples)});
                       }};
  asio::signal_set signals_{context(), SIGCHLD, SIGTERM};
};

GANGWAY_INLINE void run_process_agent(const agent_config& config, const any_probe& probe, command program,
                                      worker_adapter& adapter, int quit) {
  adapter.open(config, probe, program);
  process_agent{config, probe, std::move(program), adapter, quit}.run(quit);
}

}  // namespace gangway::detail::control
