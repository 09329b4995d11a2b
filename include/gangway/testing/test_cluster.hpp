#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/store/tcp_server.hpp>
#include <gangway/testing/detail/supervisor.hpp>
#include <gangway/testing/detail/task_main.hpp>
#include <gangway/testing/task_function.hpp>
#include <gangway/testing/test_cluster_options.hpp>

namespace gangway::testing {

/// Real processes for a Catch2 test, one for each task. A failed assertion, an exception, a signal or an exit in a task
/// fails the test, at the next `run`, `join` or `stop` or else on destruction. No process outlives this object or the
/// test's process. Each object is for one thread at a time. Misuse is `errc::invalid_argument`.
class test_cluster {
 public:
  /// Returns once every task is up.
  explicit test_cluster(const std::vector<test_role>& roles, test_cluster_options options = {})
      : server_{key_}, watcher_{{std::move(options), reserve_addresses(roles), key_, server_.port()}} {
    add_tasks(roles);
    start();
  }
  test_cluster(const test_cluster&) = delete;
  test_cluster& operator=(const test_cluster&) = delete;
  ~test_cluster() {
    try {
      stop();
    } catch (...) {  // Ignored: with --abort, Catch2 throws once it has recorded a failure.
    }
  }

  const cluster_spec& spec() const { return watcher_.commons.spec; }

  /// Keys shared with the tasks: the way to wait until one has come to a certain point.
  store::tcp& store() {
    if (!store_) store_.emplace("127.0.0.1", server_.port(), key_, timeout());
    return *store_;
  }

  /// Starts a stopped cluster again, at the same addresses.
  void start() {
    auto held = watcher_.lock();
    if (std::exchange(started_, true)) detail::fail(errc::invalid_argument, "the test cluster is already started");
    watcher_.stopping = false;
    for (auto& task : watcher_.tasks) task.start();
    for (auto& task : watcher_.tasks) await_start(held, task);
  }

  /// Ends all tasks and waits for them. Doing so again does nothing.
  void stop() {
    auto held = watcher_.lock();
    started_ = false;
    watcher_.stopping = true;
    const auto gone = [](const task& each) { return !each.process; };
    const auto dismissed = [](const task& each) { return !each.process || each.process->stopping; };
    watcher_.wait(held, timeout(), [&] { return std::ranges::all_of(watcher_.tasks, dismissed); });
    watcher_.wait(held, options().grace_period, [&] { return std::ranges::none_of(watcher_.tasks, &task::busy); });
    for (auto& each : watcher_.tasks) {
      if (each.busy()) each.kill();
    }
    watcher_.wait(held, timeout(), [&] { return std::ranges::all_of(watcher_.tasks, gone); });
    for (auto& each : watcher_.tasks) {
      each.finished = true;
      if (!each.process) continue;
      each.kill();
      each.record_failure("did not exit when the cluster stopped");
    }
    watcher_.wait(held, timeout(), [&] { return std::ranges::all_of(watcher_.tasks, gone); });
    report();
  }

  /// Whether the task answers a ping, which a dead or frozen one does not.
  bool check_alive(const task_id& id) {
    auto held = watcher_.lock();
    auto& asked = watcher_[id];
    if (!asked.process || asked.process->frozen) return false;
    const int life = asked.starts();
    const auto same_life = [&] { return asked.process && asked.starts() == life; };
    asked.process->channel.send(detail::task_control::ping, ++pings_);
    return watcher_.wait(held, timeout(), [&] { return !same_life() || asked.process->last_pong == pings_; }) &&
           same_life();
  }
  bool check_alive(std::string_view name) { return check_alive(task_id::parse(name)); }

  pid_t pid(const task_id& id) {
    const auto held = watcher_.lock();
    return living(id).process->child.pid();
  }

  /// Sends SIGKILL to a live task and its descendants. Returns once it has gone and, if it restarts by itself, is back.
  void kill_task(const task_id& id) {
    auto held = watcher_.lock();
    auto& victim = living(id);
    victim.kill();
    if (!watcher_.wait(held, timeout(), [&] { return victim.settled(); })) late(victim, "die");
  }

  /// Brings a dead task back at its address, and returns once it is up. It runs the function in which it was killed,
  /// unless that has been joined, or else its role's.
  void start_task(const task_id& id) {
    auto held = watcher_.lock();
    auto& dead = watcher_[id];
    if (!started_) detail::fail(errc::invalid_argument, "the test cluster is stopped");
    if (dead.process) detail::fail(errc::invalid_argument, "{} is already alive", id.name());
    dead.start();
    await_start(held, dead);
  }

  /// Stops a task with SIGSTOP, as a hung host would: its sockets stay open. Returns once it stands still.
  void freeze(const task_id& id) {
    auto held = watcher_.lock();
    auto& victim = living(id);
    if (std::exchange(victim.process->frozen, true)) detail::fail(errc::invalid_argument, "{} is frozen", id.name());
    victim.process->child.signal_group(SIGSTOP);
    const auto still = [&] { return !victim.process || !victim.process->frozen || victim.process->is_stopped(); };
    // No descriptor tells of a stop, so this has to ask.
    for (const deadline until{timeout()}; !watcher_.wait(held, std::chrono::milliseconds{1}, still);) {
      if (until.passed()) late(victim, "freeze");
    }
  }

  void thaw(const task_id& id) {
    const auto held = watcher_.lock();
    auto& process = *living(id).process;
    if (!std::exchange(process.frozen, false)) detail::fail(errc::invalid_argument, "{} is not frozen", id.name());
    process.child.signal_group(SIGCONT);
  }

  /// Starts a function in each live task that is not running one, or only in those of `role`, and names them.
  std::vector<task_id> launch(const std::string& function, const std::string& argument = {},
                              const std::string& role = {}) {
    detail::task_function_named(function);
    const auto held = watcher_.lock();
    auto idle = tasks_of(role);
    std::erase_if(idle, [&](const task_id& id) { return !watcher_[id].process || watcher_[id].busy(); });
    if (idle.empty()) detail::fail(errc::invalid_argument, "no task is free to run {}", detail::excerpt(function));
    const detail::task_call call{function, argument, ++launches_, idle};
    for (const task_id& id : idle) watcher_[id].assign(call);
    return idle;
  }

  /// Waits until all tasks, or those of `role`, have finished their functions or died.
  task_results join(const std::string& role = {}, std::optional<deadline> until = {}) {
    return collect(tasks_of(role), until.value_or(timeout()));
  }

  /// Launches a function, and joins just the tasks that run it.
  task_results run(const std::string& function, const std::string& argument = {}, const std::string& role = {}) {
    return collect(launch(function, argument, role), timeout());
  }

  /// Every failure so far, in order, with its task's name and last output.
  std::vector<std::string> failures() {
    const auto held = watcher_.lock();
    return watcher_.commons.failures;
  }

 private:
  using task = detail::supervised_task;

  const test_cluster_options& options() const { return watcher_.commons.options; }
  duration timeout() const { return options().timeout; }

  cluster_spec reserve_addresses(const std::vector<test_role>& roles) {
    cluster_spec::dense_jobs jobs;
    for (const auto& role : roles) {
      const bool single = role.name == roles::chief || role.name == roles::evaluator;
      if (role.count < 0 || (single && role.count > 1) || jobs.contains(role.name)) {
        detail::fail(errc::invalid_argument, "a test cluster cannot have {} more of {}", role.count, role.name);
      }
      if (!role.function.empty()) detail::task_function_named(role.function);
      for (int n = 0; n < role.count; ++n) {
        jobs[role.name].push_back(fmt::format("127.0.0.1:{}", ports_.emplace_back().number()));
      }
    }
    return cluster_spec{jobs};
  }

  void add_tasks(const std::vector<test_role>& roles) {
    const auto held = watcher_.lock();
    std::vector<task_id> with_functions;
    for (const auto& role : roles) {
      for (int index = 0; index < role.count; ++index) {
        auto& added = watcher_.tasks.emplace_back(task_id{role.name, index}, watcher_.commons);
        if (role.function.empty()) continue;
        added.at_start = detail::task_call{role.function, role.argument};
        with_functions.push_back(added.id);
      }
    }
    for (const task_id& id : with_functions) watcher_[id].at_start->parties = with_functions;
  }

  std::vector<task_id> tasks_of(const std::string& role) const {
    if (!role.empty() && !spec().has_job(role)) detail::fail(errc::invalid_argument, "no task has the role {}", role);
    std::vector<task_id> chosen;
    for (const auto& each : watcher_.tasks) {
      if (role.empty() || each.id.job == role) chosen.push_back(each.id);
    }
    return chosen;
  }

  task& living(const task_id& id) {
    if (!watcher_[id].process) detail::fail(errc::invalid_argument, "{} is not alive", id.name());
    return watcher_[id];
  }

  [[noreturn]] static void late(const task& slow, std::string_view deed) {
    detail::fail(errc::timed_out, "{} did not {} in time{}", slow.id.name(), deed, slow.last_words());
  }

  void await_start(std::unique_lock<std::mutex>& held, const task& starting) {
    if (!watcher_.wait(held, timeout(), [&] { return starting.settled(); })) late(starting, "start");
    if (starting.came_up()) return;
    detail::fail(errc::job_failed, "{} {} while starting{}", starting.id.name(),
                 starting.result.failure.value_or("ended"), starting.last_words());
  }

  task_results collect(const std::vector<task_id>& ids, deadline until) {
    auto held = watcher_.lock();
    const auto is_busy = [&](const task_id& id) { return watcher_[id].busy(); };
    watcher_.wait(held, until, [&] { return std::ranges::none_of(ids, is_busy); });
    report();
    if (const auto slow = std::ranges::find_if(ids, is_busy); slow != ids.end()) late(watcher_[*slow], "finish");
    task_results results;
    for (const task_id& id : ids) {
      watcher_[id].finished = true;
      if (watcher_[id].call) results[id] = watcher_[id].result;
    }
    return results;
  }

  void report() {
    const auto& all = watcher_.commons.failures;
    while (!options().tolerate_failures && reported_ < all.size()) FAIL_CHECK(all[reported_++]);
  }

  secret key_ = secret::random();
  store::tcp_server server_;
  std::optional<store::tcp> store_;
  std::vector<detail::reserved_port> ports_;
  detail::supervisor watcher_;
  bool started_ = false;
  std::uint64_t pings_ = 0;
  std::uint64_t launches_ = 0;
  std::size_t reported_ = 0;
};

}  // namespace gangway::testing
