#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/cluster/cluster_spec.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/process_supervisor.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/testing/detail/task_protocol.hpp>
#include <gangway/testing/test_cluster_options.hpp>

namespace gangway::detail {

/// What the tasks of one test cluster share.
struct test_cluster_state {
  testing::test_cluster_options options;
  cluster_spec spec;
  secret key;
  std::uint16_t store_port;
  std::vector<std::string> failures;
  process_supervisor supervisor;
};

/// A function that was launched in several tasks together.
struct task_call {
  std::string function;
  std::string argument;
  std::uint64_t launch = 0;  ///< The number of the `launch`, or 0 for a role's function.
  std::vector<task_id> tasks;
};

/// A task's wait at a barrier.
struct barrier_wait {
  std::vector<std::string> roles;
  deadline until;
};

/// The test's record of one task, across all its restarts. It decides what counts as a failure, and when to restart.
class task_record {
 public:
  /// The state of the task's current process.
  struct process_state {
    descriptor socket;  ///< For sending. The supervisor reads a duplicate.
    std::string received;
    std::string report;  ///< What Catch2 has written since the last check for failed assertions.
    line_buffer echoed;
    bool frozen = false;
    bool sent_kill = false;
    bool sent_quit = false;
    bool failed_assertion = false;  ///< Catch2 will then exit with a status other than 0.
    std::optional<std::string> thrown;
    std::uint64_t last_pong = 0;
  };

  task_record(task_id id, process_key key, test_cluster_state& cluster);

  const task_id id;
  const process_key key;               ///< Its index among the cluster's tasks.
  std::optional<task_call> role_call;  ///< Runs whenever the task starts.
  std::optional<task_call> call;       ///< The latest.
  testing::task_result result;         ///< Of `call`.
  bool finished = true;                ///< `call` is over, and will not run again at the next start.
  std::optional<barrier_wait> barrier;
  std::optional<process_state> process;

  int starts() const { return starts_; }
  bool became_ready() const { return became_ready_; }
  bool busy() const { return process && !finished; }
  bool was_killed() const { return !process && was_killed_; }

  /// False while the process is starting or about to exit.
  bool is_stable() const { return !process || (became_ready_ && !process->sent_kill && !process->thrown); }

  void start();
  void assign(task_call next);
  void send(const task_message& message) const;
  void kill();

  void on_event(const process_event& event);

  void record_failure(const std::string& cause);

  /// After an error in handling this task: records it as a failure, and kills the process.
  void abandon(const std::string& cause);

  /// How the task failed or was stopped, if it is not running for that reason.
  std::optional<std::string> unexpected_end() const;

  /// The end of the task's output, to append to a message.
  std::string output_tail() const;

 private:
  static constexpr std::size_t kept_output_bytes = std::size_t{8} << 20;

  void send_call() const;

  void on_output(const std::string& bytes);
  void on_message(const task_message& message);
  void on_exit(exit_status status);

  void echo(std::string_view lines) const;

  /// Records any new failed assertions, which count whatever else happens to the task. Returns whether there were any.
  bool record_failed_assertions();

  test_cluster_state& cluster_;
  int starts_ = 0;
  int automatic_restarts_ = 0;
  bool became_ready_ = false;  ///< Its latest process got as far as accepting calls.
  bool was_killed_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/task_record.ipp>
#endif
