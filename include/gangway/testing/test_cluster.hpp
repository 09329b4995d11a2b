#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/store/tcp_server.hpp>
#include <gangway/testing/detail/task_main.hpp>
#include <gangway/testing/detail/test_cluster_runtime.hpp>
#include <gangway/testing/task_function.hpp>
#include <gangway/testing/test_cluster_options.hpp>

namespace gangway::testing {

/// A cluster of real processes for a Catch2 test, one for each task.
///
/// A failed assertion, an exception, a signal or an exit in a task fails the test at the next `run`, `join` or `stop`,
/// or else on destruction. No process outlives this object or the test's process. Use each object from one thread at a
/// time. Misuse throws `errc::invalid_argument`.
class test_cluster {
 public:
  /// Returns once every task is ready.
  explicit test_cluster(const std::vector<test_role>& roles, test_cluster_options options = {})
      : runtime_{roles, std::move(options), fail_test} {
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

  const cluster_spec& spec() const { return runtime_.spec(); }

  /// A key-value store shared with the tasks. Wait for a key to learn that a task has reached a certain point.
  store::tcp& store() { return runtime_.store(); }

  /// Restarts a stopped cluster, at the same addresses.
  void start() { runtime_.start(); }

  /// Ends all tasks and waits for them. A second call does nothing.
  void stop() { runtime_.stop(); }

  /// Whether the task answers a ping. A dead or frozen task does not.
  bool check_alive(const task_id& id) { return runtime_.check_alive(id); }
  bool check_alive(std::string_view name) { return check_alive(task_id::parse(name)); }

  pid_t pid(const task_id& id) { return runtime_.pid(id); }

  /// Sends SIGKILL to a live task and its descendants. Returns once it has died or, if it restarts automatically, is
  /// ready again.
  void kill_task(const task_id& id) { runtime_.kill_task(id); }

  /// Restarts a dead task at its old address, and returns once it is ready. If it was killed in a function that has not
  /// been joined, it runs that function again. Otherwise it runs its role's function, if there is one.
  void start_task(const task_id& id) { runtime_.start_task(id); }

  /// Stops a task with SIGSTOP, and returns once it has stopped. Its sockets stay open, like those of a hung host.
  void freeze(const task_id& id) { runtime_.freeze(id); }

  /// Resumes a frozen task with SIGCONT.
  void thaw(const task_id& id) { runtime_.thaw(id); }

  /// Starts a function in each live task that is idle, or only in those of `role`. Returns those tasks.
  std::vector<task_id> launch(const std::string& function, const std::string& argument = {},
                              const std::string& role = {}) {
    return runtime_.launch(function, argument, role);
  }

  /// Waits until all tasks, or those of `role`, have finished their functions or died.
  task_results join(const std::string& role = {}, std::optional<deadline> until = {}) {
    return runtime_.join(runtime_.tasks_of(role), until);
  }

  /// Launches a function, and joins only the tasks that run it.
  task_results run(const std::string& function, const std::string& argument = {}, const std::string& role = {}) {
    return runtime_.join(launch(function, argument, role), std::nullopt);
  }

  /// Every failure so far, in order, with its task's name and last output.
  std::vector<std::string> failures() { return runtime_.failures(); }

 private:
  static void fail_test(const std::string& message) { FAIL_CHECK(message); }

  detail::test_cluster_runtime runtime_;
};

}  // namespace gangway::testing
