#pragma once

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/detail/agent/process_agent.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE process_agent::process_agent(agent_config given, equipment found, command program)
    : agent{std::move(given), std::move(found)},
      program_{std::move(program)},
      secret_file_{"gangway-secret", ticket().secret.reveal()} {
  await_signal();
}

GANGWAY_INLINE void process_agent::start(const start_worker& order) {
  const worker_id id = order.worker;
  auto watch = std::make_unique<death_watch::watcher>(
      [this, id] { asio::post(context(), [this, id] { report(worker_died{id}); }); });
  command program = program_;
  program.output = program.errors = stream::pipe;
  program.environment["GANGWAY_DRIVER"] = driver();
  program.environment["GANGWAY_WORKER"] = std::to_string(id);
  program.environment["GANGWAY_SLOT"] = std::to_string(order.slot);
  program.environment["GANGWAY_SECRET_FILE"] = secret_file_.path();
  program.environment["GANGWAY_LIFELINE"] = watch->path();
  if (auto gang = order.gang) {
    if (gang->address.empty()) gang->address = gang->master_address = loopback_address();
    add_gang_variables(program, *gang, order.role, machine().terms()->job);
    if (uses_torch_store(program)) serve_torch_store(*gang);
  }
  if (order.assigned_devices) host_equipment().add_variables(program, *order.assigned_devices);
  child_process process{program};
  const int pid = process.pid();
  std::array pipes{open_pipe(process.take_output()), open_pipe(process.take_errors())};
  workers_.emplace(id, running_worker{std::move(watch), std::move(process), std::move(pipes)});
  report(worker_spawned{id, pid});
}

GANGWAY_INLINE void process_agent::serve_torch_store(const rank_env& gang) {
  if (torch_store_ && (gang.place.rank == 0 || torch_store_->port() != gang.master_port)) torch_store_.reset();
  if (gang.place.rank != 0) return;
  allow_descriptors_for(gang.place.size);
  torch_store_.emplace(store::no_secret, gang.master_address, gang.master_port);
}

GANGWAY_INLINE void process_agent::signal(const signal_worker& order) {
  const auto found = workers_.find(order.worker);
  if (found == workers_.end()) return;
  const child_process& process = found->second.process;
  if (order.signal == SIGKILL) return process.kill();
  process.signal_group(order.signal);
}

GANGWAY_INLINE process_agent::output_pipe process_agent::open_pipe(descriptor end) {
  output_pipe opened{{context(), end.release()}};
  opened.source.non_blocking(true);
  return opened;
}

GANGWAY_INLINE void process_agent::resume_output() {
  for (auto& [id, worker] : workers_) {
    for (const bool is_error : {false, true}) await_output(id, worker.pipes[is_error ? 1 : 0], is_error);
  }
}

GANGWAY_INLINE void process_agent::await_output(worker_id id, output_pipe& pipe, bool is_error) {
  if (!pipe.source.is_open() || !machine().wants_output() || std::exchange(pipe.awaited, true)) return;
  pipe.source.async_wait(asio::posix::descriptor_base::wait_read, [=, this, &pipe](std::error_code cancelled) {
    if (cancelled || !workers_.contains(id)) return;
    pipe.awaited = false;
    forward(id, pipe, is_error);
    await_output(id, pipe, is_error);
  });
}

GANGWAY_INLINE bool process_agent::forward(worker_id id, output_pipe& pipe, bool is_error) {
  std::array<char, 65536> block;
  std::error_code problem;
  std::string& text = pipe.unfinished_line;
  text.append(block.data(), pipe.source.read_some(asio::buffer(block), problem));
  if (problem && problem != asio::error::would_block) pipe.source.close(problem);
  if (const std::size_t whole = text.rfind('\n') + 1; whole > 0) {
    report(worker_printed{id, is_error, text.substr(0, whole)});
    text.erase(0, whole);
  }
  if (text.size() >= longest_line) end_line(id, pipe, is_error);
  return !problem && pipe.source.is_open();
}

GANGWAY_INLINE void process_agent::end_line(worker_id id, output_pipe& pipe, bool is_error) {
  if (!pipe.unfinished_line.empty())
    report(worker_printed{id, is_error, std::exchange(pipe.unfinished_line, {}) + '\n'});
}

GANGWAY_INLINE void process_agent::await_signal() {
  signals_.async_wait([this](std::error_code cancelled, int number) {
    if (cancelled) return;
    if (number == SIGTERM) report(leaving{});
    attend_children();
    await_signal();
  });
}

GANGWAY_INLINE void process_agent::attend_children() {
  for (;;) {
    siginfo_t news{};
    const int any_change = WEXITED | WSTOPPED | WCONTINUED | WNOHANG;
    if (::waitid(P_ALL, 0, &news, any_change | WNOWAIT) != 0 || news.si_pid == 0) return;
    const auto found =
        std::ranges::find(workers_, news.si_pid, [](const auto& entry) { return entry.second.process.pid(); });
    const bool is_paused = news.si_code == CLD_STOPPED || news.si_code == CLD_TRAPPED;
    if (found == workers_.end()) {
      ::waitid(P_PID, news.si_pid, &news, any_change);
    } else if (is_paused || news.si_code == CLD_CONTINUED) {
      ::waitid(P_PID, news.si_pid, &news, any_change & ~WEXITED);
      report(worker_paused{found->first, is_paused});
    } else {
      bury(found->first, found->second);
    }
  }
}

GANGWAY_INLINE void process_agent::bury(worker_id id, running_worker& worker) {
  const exit_status status = worker.process.wait(std::chrono::seconds{1}).value_or(exit_status{.signal = SIGKILL});
  for (const bool is_error : {false, true}) {
    output_pipe& pipe = worker.pipes[is_error ? 1 : 0];
    // Enough to empty the largest pipe. A descendant that has escaped the group could write for ever.
    for (int reads = 0; reads < 32 && forward(id, pipe, is_error);) ++reads;
    end_line(id, pipe, is_error);
  }
  workers_.erase(id);
  report_exit(id, status);
}

}  // namespace gangway::detail::control
