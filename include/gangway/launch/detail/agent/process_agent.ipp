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
#include <fcntl.h>
#include <sys/wait.h>

#include <gangway/core/detail/os/process_supervisor.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>
#include <gangway/launch/detail/agent/agent.hpp>
#include <gangway/launch/detail/agent/process_agent.hpp>
#include <gangway/launch/detail/agent/scoped_affinity.hpp>

namespace gangway::detail::control {

/// Starts the worker processes, and reports their output, stops and exits to the driver.
class process_agent final : public agent {
 public:
  process_agent(const agent_config& settings, const any_probe& probe, command program, worker_adapter& adapter)
      : agent{settings, host_devices{probe, settings.configured, /*sets_visibility=*/true}},
        program_{std::move(program)},
        adapter_{adapter},
        secret_file_{"gangway-secret", settings.secret.reveal()} {
    await_signal();
  }

 private:
  struct worker_process {
    pid_t pid;
    std::unique_ptr<death_watch::watcher> watch;
    bool is_stopped = false;
  };

  void start(const start_worker& order) override {
    const worker_id id = order.worker;
    auto watch = std::make_unique<death_watch::watcher>([this, id] { post([this, id] { report(worker_died{id}); }); });
    command program = program_;
    program.output = program.errors = stream::pipe;
    program.environment["GANGWAY_DRIVER"] = reachable_driver();
    program.environment["GANGWAY_WORKER"] = std::to_string(id);
    program.environment["GANGWAY_SLOT"] = std::to_string(order.slot);
    program.environment["GANGWAY_SECRET_FILE"] = secret_file_.path();
    program.environment["GANGWAY_LIFELINE"] = watch->path();
    if (order.assigned_devices) devices().add_variables(program, *order.assigned_devices);
    try {
      const scoped_affinity bound{adapter_.prepare(order, machine().config()->job, program)};
      supervisor_.start(id, program);
    } catch (const error&) {
      adapter_.finish(id);
      throw;
    }
    const pid_t pid = supervisor_.pid(id);
    workers_.emplace(id, worker_process{pid, std::move(watch)});
    report(worker_spawned{id, pid});
  }

  void on_gang_forming() override { adapter_.on_gang_forming(); }

  void signal(const signal_worker& order) override {
    if (!supervisor_.contains(order.worker)) return;
    order.signal == SIGKILL ? supervisor_.kill(order.worker) : supervisor_.signal(order.worker, order.signal);
  }

  /// While the driver is behind, the workers' pipes are not read, and their exits are noticed through SIGCHLD alone.
  void resume_output() override {
    if (!machine().wants_output() || std::exchange(awaits_events_, true)) return;
    events_.async_wait(asio::posix::descriptor_base::wait_read, [this](std::error_code cancelled) {
      if (cancelled) return;
      awaits_events_ = false;
      forward(supervisor_.take_events());
      resume_output();
    });
  }

  void forward(const std::vector<process_event>& events) {
    for (const process_event& each : events) {
      if (each.kind != process_event::exited) {
        report(adapter_.on_output(each.key, each.kind == process_event::errors, each.bytes));
        continue;
      }
      worker_exited exited{each.key, each.status};
      adapter_.add_recorded_error(exited);
      for (worker_printed& end : adapter_.finish(each.key)) report(std::move(end));
      workers_.erase(each.key);
      report(std::move(exited));
    }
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

  /// This process is a subreaper, so its children are the workers and their orphaned descendants.
  void reap_children() {
    for (;;) {
      siginfo_t info{};
      if (::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return;
      const auto found = std::ranges::find(workers_, info.si_pid, [](const auto& entry) { return entry.second.pid; });
      if (found == workers_.end()) {
        ::waitpid(info.si_pid, nullptr, WNOHANG);
      } else {
        forward(supervisor_.take_events(found->first));
      }
    }
  }

  void report_stops() {
    for (auto& [id, worker] : workers_) {
      const bool is_stopped = supervisor_.is_stopped(id);
      if (std::exchange(worker.is_stopped, is_stopped) != is_stopped) report(worker_paused{id, is_stopped});
    }
  }

  command program_;
  worker_adapter& adapter_;
  shared_memory secret_file_;
  std::map<worker_id, worker_process> workers_;
  process_supervisor supervisor_;
  asio::posix::stream_descriptor events_{context(), ::fcntl(supervisor_.get(), F_DUPFD_CLOEXEC, 0)};
  bool awaits_events_ = false;
  asio::signal_set signals_{context(), SIGCHLD, SIGTERM};
};

GANGWAY_INLINE void run_process_agent(const agent_config& config, const any_probe& probe, command program,
                                      worker_adapter& adapter, int quit) {
  adapter.open(config, probe, program);
  process_agent{config, probe, std::move(program), adapter}.run(quit);
}

}  // namespace gangway::detail::control
