#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/store/tcp.hpp>
#include <gangway/store/tcp_server.hpp>
#include <gangway/testing/detail/task_barriers.hpp>
#include <gangway/testing/detail/task_record.hpp>
#include <gangway/testing/test_cluster_options.hpp>

namespace gangway::detail {

/// All of `testing::test_cluster` that does not need Catch2. The public calls are documented there.
///
/// A monitor thread handles the supervisor's events, so that output, barriers and restarts go on while the test does
/// something else. One mutex guards all state.
class test_cluster_runtime {
 public:
  /// Fails the running test, on the test's own thread.
  using failure_reporter = void (*)(const std::string& message);

  /// Does not start the tasks.
  test_cluster_runtime(const std::vector<testing::test_role>& roles, testing::test_cluster_options options,
                       failure_reporter report_failure);
  test_cluster_runtime(const test_cluster_runtime&) = delete;
  test_cluster_runtime& operator=(const test_cluster_runtime&) = delete;
  ~test_cluster_runtime();

  const cluster_spec& spec() const { return state_.spec; }
  store::tcp& store();
  std::vector<std::string> failures();

  void start();
  void stop();

  bool check_alive(const task_id& id);
  pid_t pid(const task_id& id);
  void kill_task(const task_id& id);
  void start_task(const task_id& id);
  void freeze(const task_id& id);
  void thaw(const task_id& id);

  std::vector<task_id> launch(const std::string& function, const std::string& argument, const std::string& role);

  /// Waits until these tasks have finished their functions or died.
  testing::task_results join(const std::vector<task_id>& ids, std::optional<deadline> until);

  /// All tasks if `role` is empty.
  std::vector<task_id> tasks_of(const std::string& role) const;

 private:
  using lock = std::unique_lock<std::mutex>;

  duration timeout() const { return state_.options.timeout; }

  cluster_spec reserve_addresses(const std::vector<testing::test_role>& roles);
  void add_tasks(const std::vector<testing::test_role>& roles);

  task_record& find(const task_id& id);
  task_record& find_alive(const task_id& id);

  void monitor();
  void handle_events();
  static void ask_to_quit(task_record& task);

  /// Wakes the monitor thread, and waits until `condition` holds. Returns false at the deadline.
  bool wait(lock& held, deadline until, const std::function<bool()>& condition);
  bool wait_for_all(lock& held, deadline until, bool (*condition)(const task_record&));
  void wait_until_ready(lock& held, const task_record& task);

  [[noreturn]] void fail_timed_out(const task_record& task, std::string_view action) const;

  void report_new_failures();

  failure_reporter report_failure_;
  secret key_ = secret::random();
  store::tcp_server server_{key_};
  std::optional<store::tcp> store_;
  std::vector<descriptor> reserved_ports_;
  test_cluster_state state_;
  std::deque<task_record> tasks_;  ///< In rank order.
  task_barriers barriers_{tasks_};
  bool is_started_ = false;
  bool is_closing_ = false;
  std::uint64_t pings_ = 0;
  std::uint64_t launches_ = 0;
  std::size_t reported_failures_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  event_fd wake_monitor_;
  std::thread monitor_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/test_cluster_runtime.ipp>
#endif
