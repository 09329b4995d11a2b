#pragma once

#include <algorithm>
#include <array>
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

#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/core/detail/os/process_supervisor.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>
#include <gangway/launch/detail/agent/agent.hpp>
#include <gangway/launch/detail/agent/process_agent.hpp>
#include <gangway/launch/detail/agent/worker_environment.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway::detail::control {

/// Starts the worker processes, and reports their output, stops and exits to the driver.
class process_agent final : public agent {
 public:
  process_agent(const agent_config& settings, const any_probe& probe, command program)
      : agent{settings, host_devices{probe, settings.configured, /*sets_visibility=*/true}},
        program_{std::move(program)},
        secret_file_{"gangway-secret", settings.secret.reveal()} {
    await_signal();
  }

 private:
  struct worker_process {
    pid_t pid;
    std::unique_ptr<death_watch::watcher> watch;
    std::array<line_buffer, 2> lines;  ///< Standard output, then standard error.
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
    if (auto ranks = order.ranks) {
      if (ranks->address.empty()) ranks->address = ranks->master_address = loopback_address();
      add_rank_variables(program, *ranks, order.role, machine().config()->job);
      if (uses_torch_store(program)) serve_torch_store(*ranks);
    }
    if (order.assigned_devices) devices().add_variables(program, *order.assigned_devices);
    supervisor_.start(id, program);
    const pid_t pid = supervisor_.pid(id);
    workers_.emplace(id, worker_process{pid, std::move(watch)});
    report(worker_spawned{id, pid});
  }

  /// Each restart gets an empty store on rank 0's host, so that no rank reads the address of a dead one.
  void serve_torch_store(const rank_env& ranks) {
    if (torch_store_ && (ranks.place.rank == 0 || torch_store_->port() != ranks.master_port)) torch_store_.reset();
    if (ranks.place.rank != 0) return;
    allow_descriptors_for(ranks.place.size);
    torch_store_.emplace(store::no_secret, ranks.master_address, ranks.master_port);
  }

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
      auto& lines = workers_.at(each.key).lines;
      if (each.kind != process_event::exited) {
        const bool is_error = each.kind == process_event::errors;
        report_lines(each.key, is_error, lines[is_error ? 1 : 0].append(each.bytes));
        continue;
      }
      report_lines(each.key, false, lines[0].flush());
      report_lines(each.key, true, lines[1].flush());
      workers_.erase(each.key);
      report_exit(each.key, each.status);
    }
  }

  void report_lines(worker_id id, bool is_error, std::string lines) {
    if (!lines.empty()) report(worker_printed{id, is_error, std::move(lines)});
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
  shared_memory secret_file_;
  std::optional<store::tcp_server> torch_store_;
  std::map<worker_id, worker_process> workers_;
  process_supervisor supervisor_;
  asio::posix::stream_descriptor events_{context(), ::fcntl(supervisor_.get(), F_DUPFD_CLOEXEC, 0)};
  bool awaits_events_ = false;
  asio::signal_set signals_{context(), SIGCHLD, SIGTERM};
};

GANGWAY_INLINE void run_process_agent(const agent_config& config, const any_probe& probe, command program, int quit) {
  process_agent{config, probe, std::move(program)}.run(quit);
}

}  // namespace gangway::detail::control
