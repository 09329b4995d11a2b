#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/testing/detail/task_process.hpp>
#include <gangway/testing/test_cluster_options.hpp>

namespace gangway::detail {

/// What the tasks of one test cluster have in common.
struct cluster_commons {
  testing::test_cluster_options options;
  cluster_spec spec;
  secret key;
  std::uint16_t store_port;
  std::vector<std::string> failures;
};

/// A function given to some tasks together.
struct task_call {
  std::string function;
  std::string argument;
  std::uint64_t launch = 0;
  std::vector<task_id> parties;
};

/// A task's wait at a barrier.
struct task_arrival {
  std::string roles;
  deadline until;
};

/// One task through all its lives. It decides what is a failure, and when to start again.
class supervised_task {
 public:
  supervised_task(task_id id, cluster_commons& commons) : id{std::move(id)}, commons_{commons} {}

  const task_id id;
  std::optional<task_call> at_start;  ///< Its role's function.
  std::optional<task_call> call;      ///< The latest.
  testing::task_result result;        ///< Of `call`.
  bool finished = true;               ///< `call` is over, and will not run again at the next start.
  std::optional<task_arrival> arrival;

  /// What belongs to one process.
  struct life : task_process {
    using task_process::task_process;
    bool frozen = false;
    bool doomed = false;    ///< The test has sent SIGKILL.
    bool stopping = false;  ///< The test has asked it to quit.
    bool failed = false;    ///< An assertion failed, so Catch2 will not exit with 0.
    std::optional<std::string> thrown;
    std::uint64_t last_pong = 0;
  };
  std::optional<life> process;

  int starts() const { return starts_; }
  bool came_up() const { return came_up_; }
  bool busy() const { return process && !finished; }
  bool was_killed() const { return !process && was_killed_; }
  bool settled() const { return !process || (came_up_ && !process->doomed && !process->thrown); }

  void start();

  void assign(task_call next);

  void kill();

  /// Takes in whatever has happened.
  void pump();

  /// The end of its output, for a message.
  std::string last_words() const;

  void record_failure(const std::string& cause);

 private:
  void send_call() { process->channel.send(task_control::call, call->function, call->argument); }

  void take(task_control kind, wire_reader fields);

  /// A failed assertion counts whatever else happens to the task.
  bool note_assertions();

  void bury(exit_status status);

  cluster_commons& commons_;
  int starts_ = 0;
  int automatic_restarts_ = 0;
  bool came_up_ = false;  ///< Its latest process got as far as taking calls.
  bool was_killed_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/supervised_task.ipp>
#endif
