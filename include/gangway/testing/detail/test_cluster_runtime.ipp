#pragma once

#include <algorithm>
#include <csignal>
#include <exception>
#include <utility>

#include <netinet/in.h>
#include <sys/socket.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/testing/detail/test_cluster_runtime.hpp>
#include <gangway/testing/task_function.hpp>

namespace gangway::detail {

/// Binds `socket` to a free loopback port, and returns that port. The kernel then hands it to nobody else, but a server
/// that sets `SO_REUSEADDR` can still listen on it. `socket` does not listen, so connecting to a dead task is refused.
inline std::uint16_t reserve_loopback_port(const descriptor& socket) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int on = 1;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  // SO_REUSEADDR is set after binding. Otherwise the kernel could pick a port that another reservation holds.
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0 ||
      ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0) {
    fail_system("cannot reserve a port");
  }
  return ntohs(address.sin_port);
}

GANGWAY_INLINE test_cluster_runtime::test_cluster_runtime(const std::vector<testing::test_role>& roles,
                                                          testing::test_cluster_options options,
                                                          failure_reporter report_failure)
    : report_failure_{report_failure}, state_{std::move(options), reserve_addresses(roles), key_, server_.port()} {
  add_tasks(roles);
  monitor_ = background_thread([this] { monitor(); });
}

GANGWAY_INLINE test_cluster_runtime::~test_cluster_runtime() {
  {
    const lock held{mutex_};
    is_closing_ = true;
  }
  wake_monitor_.notify();
  monitor_.join();
}

GANGWAY_INLINE store::tcp& test_cluster_runtime::store() {
  if (!store_) store_.emplace("127.0.0.1", server_.port(), key_, timeout());
  return *store_;
}

GANGWAY_INLINE std::vector<std::string> test_cluster_runtime::failures() {
  const lock held{mutex_};
  return state_.failures;
}

GANGWAY_INLINE void test_cluster_runtime::start() {
  lock held{mutex_};
  if (std::exchange(is_started_, true)) fail(errc::invalid_argument, "the test cluster is already started");
  for (auto& task : tasks_) task.start();
  for (auto& task : tasks_) wait_until_ready(held, task);
}

GANGWAY_INLINE void test_cluster_runtime::stop() {
  lock held{mutex_};
  is_started_ = false;  // The monitor thread now asks each task to quit, after handling what the task has already sent.
  const auto has_exited = [](const task_record& task) { return !task.process; };
  wait_for_all(held, timeout(), [](const task_record& task) { return !task.process || task.process->sent_quit; });
  wait_for_all(held, state_.options.grace_period, [](const task_record& task) { return !task.busy(); });
  for (auto& task : tasks_) {
    if (task.busy()) task.kill();
  }
  wait_for_all(held, timeout(), has_exited);
  for (auto& task : tasks_) {
    task.finished = true;
    if (!task.process) continue;
    task.kill();
    task.record_failure("did not exit when the cluster stopped");
  }
  wait_for_all(held, timeout(), has_exited);
  report_new_failures();
}

GANGWAY_INLINE bool test_cluster_runtime::check_alive(const task_id& id) {
  lock held{mutex_};
  const auto& task = find(id);
  if (!task.process || task.process->frozen) return false;
  const int starts = task.starts();
  const auto is_same_process = [&] { return task.process && task.starts() == starts; };
  task.send(to_task::ping{++pings_});
  return wait(held, timeout(), [&] { return !is_same_process() || task.process->last_pong == pings_; }) &&
         is_same_process();
}

GANGWAY_INLINE pid_t test_cluster_runtime::pid(const task_id& id) {
  const lock held{mutex_};
  return state_.supervisor.pid(find_alive(id).key);
}

GANGWAY_INLINE void test_cluster_runtime::kill_task(const task_id& id) {
  lock held{mutex_};
  auto& task = find_alive(id);
  task.kill();
  if (!wait(held, timeout(), [&] { return task.is_stable(); })) fail_timed_out(task, "die");
}

GANGWAY_INLINE void test_cluster_runtime::start_task(const task_id& id) {
  lock held{mutex_};
  auto& task = find(id);
  if (!is_started_) fail(errc::invalid_argument, "the test cluster is stopped");
  if (task.process) fail(errc::invalid_argument, "{} is already alive", id.name());
  task.start();
  wait_until_ready(held, task);
}

GANGWAY_INLINE void test_cluster_runtime::freeze(const task_id& id) {
  lock held{mutex_};
  auto& task = find_alive(id);
  if (std::exchange(task.process->frozen, true)) fail(errc::invalid_argument, "{} is already frozen", id.name());
  state_.supervisor.signal(task.key, SIGSTOP);
  const auto has_stopped = [&] {
    return !task.process || !task.process->frozen || state_.supervisor.is_stopped(task.key);
  };
  // No descriptor signals a stop, so this polls.
  for (const deadline until{timeout()}; !wait(held, std::chrono::milliseconds{1}, has_stopped);) {
    if (until.passed()) fail_timed_out(task, "freeze");
  }
}

GANGWAY_INLINE void test_cluster_runtime::thaw(const task_id& id) {
  const lock held{mutex_};
  auto& task = find_alive(id);
  if (!std::exchange(task.process->frozen, false)) fail(errc::invalid_argument, "{} is not frozen", id.name());
  state_.supervisor.signal(task.key, SIGCONT);
}

GANGWAY_INLINE std::vector<task_id> test_cluster_runtime::launch(const std::string& function,
                                                                 const std::string& argument, const std::string& role) {
  find_task_function(function);
  const lock held{mutex_};
  handle_events();  // Output that is already waiting belongs to the previous function.
  wake_monitor_.notify();
  auto idle = tasks_of(role);
  std::erase_if(idle, [&](const task_id& id) { return !find(id).process || find(id).busy(); });
  if (idle.empty()) fail(errc::invalid_argument, "no task is free to run {}", excerpt(function));
  const task_call call{function, argument, ++launches_, idle};
  for (const task_id& id : idle) find(id).assign(call);
  return idle;
}

GANGWAY_INLINE testing::task_results test_cluster_runtime::join(const std::vector<task_id>& ids,
                                                                std::optional<deadline> until) {
  lock held{mutex_};
  const auto is_busy = [&](const task_id& id) { return find(id).busy(); };
  wait(held, until.value_or(timeout()), [&] { return std::ranges::none_of(ids, is_busy); });
  report_new_failures();
  if (const auto slow = std::ranges::find_if(ids, is_busy); slow != ids.end()) fail_timed_out(find(*slow), "finish");
  testing::task_results results;
  for (const task_id& id : ids) {
    auto& task = find(id);
    task.finished = true;
    if (task.call) results[id] = task.result;
  }
  return results;
}

GANGWAY_INLINE std::vector<task_id> test_cluster_runtime::tasks_of(const std::string& role) const {
  if (!role.empty() && !spec().has_job(role)) fail(errc::invalid_argument, "no task has the role {}", role);
  std::vector<task_id> chosen;
  for (const auto& task : tasks_) {
    if (role.empty() || task.id.job == role) chosen.push_back(task.id);
  }
  return chosen;
}

GANGWAY_INLINE cluster_spec test_cluster_runtime::reserve_addresses(const std::vector<testing::test_role>& roles) {
  cluster_spec::dense_jobs jobs;
  for (const auto& role : roles) {
    if (jobs.contains(role.name)) fail(errc::invalid_argument, "the test cluster lists the role {} twice", role.name);
    const bool is_single = role.name == roles::chief || role.name == roles::evaluator;
    if (role.count < 0 || (is_single && role.count > 1)) {
      fail(errc::invalid_argument, "a test cluster cannot have {} tasks of the role {}", role.count, role.name);
    }
    if (!role.function.empty()) find_task_function(role.function);
    for (int n = 0; n < role.count; ++n) {
      reserved_ports_.push_back(
          descriptor::checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot create a socket"));
      jobs[role.name].push_back(fmt::format("127.0.0.1:{}", reserve_loopback_port(reserved_ports_.back())));
    }
  }
  return cluster_spec{jobs};
}

GANGWAY_INLINE void test_cluster_runtime::add_tasks(const std::vector<testing::test_role>& roles) {
  std::vector<task_id> with_functions;
  for (const auto& role : roles) {
    for (int index = 0; index < role.count; ++index) {
      auto& added = tasks_.emplace_back(task_id{role.name, index}, static_cast<process_key>(tasks_.size()), state_);
      if (role.function.empty()) continue;
      added.role_call = task_call{role.function, role.argument};
      with_functions.push_back(added.id);
    }
  }
  for (const task_id& id : with_functions) find(id).role_call->tasks = with_functions;
}

GANGWAY_INLINE task_record& test_cluster_runtime::find(const task_id& id) {
  const auto found = std::ranges::find(tasks_, id, &task_record::id);
  if (found == tasks_.end()) fail(errc::invalid_argument, "the test cluster has no task {}", id.name());
  return *found;
}

GANGWAY_INLINE task_record& test_cluster_runtime::find_alive(const task_id& id) {
  auto& task = find(id);
  if (!task.process) fail(errc::invalid_argument, "{} is not alive", id.name());
  return task;
}

GANGWAY_INLINE void test_cluster_runtime::monitor() {
  for (lock held{mutex_}; !is_closing_; changed_.notify_all()) {
    deadline until{std::chrono::minutes{1}};
    for (const auto& task : tasks_) {
      if (task.barrier) until = std::min(until, task.barrier->until);
    }
    held.unlock();
    wait_for_any({wake_monitor_.get(), state_.supervisor.get()}, until);
    wake_monitor_.clear();
    held.lock();
    handle_events();
    for (auto& task : tasks_) {
      try {
        is_started_ ? barriers_.check(task) : ask_to_quit(task);
      } catch (const std::exception& thrown) {
        task.abandon(thrown.what());
      }
    }
  }
}

GANGWAY_INLINE void test_cluster_runtime::handle_events() {
  for (auto& task : tasks_) {
    try {
      for (const process_event& event : state_.supervisor.take_events(task.key)) task.on_event(event);
    } catch (const std::exception& thrown) {
      task.abandon(thrown.what());
    }
  }
}

GANGWAY_INLINE void test_cluster_runtime::ask_to_quit(task_record& task) {
  task.barrier.reset();
  if (!task.process || std::exchange(task.process->sent_quit, true)) return;
  if (task.process->frozen) return task.kill();
  task.send(to_task::quit{});
}

GANGWAY_INLINE bool test_cluster_runtime::wait(lock& held, deadline until, const std::function<bool()>& condition) {
  wake_monitor_.notify();
  return changed_.wait_until(held, until.when(), condition);
}

GANGWAY_INLINE bool test_cluster_runtime::wait_for_all(lock& held, deadline until,
                                                       bool (*condition)(const task_record&)) {
  return wait(held, until, [&] { return std::ranges::all_of(tasks_, condition); });
}

GANGWAY_INLINE void test_cluster_runtime::wait_until_ready(lock& held, const task_record& task) {
  if (!wait(held, timeout(), [&] { return task.is_stable(); })) fail_timed_out(task, "start");
  if (task.became_ready()) return;
  fail(errc::job_failed, "{} {} while starting{}", task.id.name(), task.result.failure.value_or("ended"),
       task.output_tail());
}

GANGWAY_INLINE void test_cluster_runtime::fail_timed_out(const task_record& task, std::string_view action) const {
  // A task that waits for a dead one is not to blame, so the dead come first.
  std::string dead;
  for (const task_record& other : tasks_) {
    if (const auto death = other.unexpected_end(); death && &other != &task) {
      dead += fmt::format("{} {}{}\n", other.id.name(), *death, other.output_tail());
    }
  }
  fail(errc::timed_out, "{}{} did not {} in time{}{}", dead, task.id.name(), action,
       dead.empty() ? "" : ", and may be waiting for a task above", task.output_tail());
}

GANGWAY_INLINE void test_cluster_runtime::report_new_failures() {
  if (state_.options.tolerate_failures) return;
  while (reported_failures_ < state_.failures.size()) report_failure_(state_.failures[reported_failures_++]);
}

}  // namespace gangway::detail
