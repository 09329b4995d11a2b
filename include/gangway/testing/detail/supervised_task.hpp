#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/cluster/tf_config.hpp>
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

  void start() {
    const auto& options = commons_.options;
    const std::string config = tf_config{.cluster = commons_.spec, .task = id}.to_json();
    command what = this_program();
    what.environment = options.environment;
    what.environment["TF_CONFIG"] = config;
    process.emplace(what, options.timeout, options.echo_output ? fmt::format("[{}-{}]: ", id.job, id.index) : "");
    process->channel.send(task_control::welcome, config, commons_.key.reveal(), commons_.store_port, options.timeout,
                          starts_++);
    came_up_ = false;
    result.killed = false;
    if (!finished) return send_call();
    if (at_start) assign(*at_start);
  }

  void assign(task_call next) {
    process->read_output(result.output);
    call = std::move(next);
    result = {};
    finished = false;
    send_call();
  }

  void kill() {
    process->doomed = true;
    process->child.kill();
  }

  /// Takes in whatever has happened.
  void pump() {
    if (!process) return;
    const auto status = process->child.status();  // Asked first: all that a dead process sent is then there to read.
    while (const auto message = process->channel.receive()) take(message->kind, wire_reader{message->fields});
    process->read_output(result.output);
    if (status) bury(*status);
  }

  /// The end of its output, for a message.
  std::string last_words() const {
    constexpr std::size_t shown = 4000;
    const auto text = trim(result.output);
    if (text.empty()) return {};
    return fmt::format("\nIts output ends:\n{}", text.substr(text.size() - std::min(text.size(), shown)));
  }

  void record_failure(const std::string& cause) {
    result.failure = result.failure ? *result.failure + '\n' + cause : cause;
    commons_.failures.push_back(fmt::format("{} {}{}", id.name(), cause, last_words()));
  }

 private:
  void send_call() { process->channel.send(task_control::call, call->function, call->argument); }

  void take(task_control kind, wire_reader fields) {
    if (kind == task_control::ready) came_up_ = true;
    if (kind == task_control::pong) process->last_pong = fields.take<std::uint64_t>();
    if (kind == task_control::arrive) arrival = task_arrival{std::string{fields.take_text()}, fields.take<duration>()};
    // Once the cluster is stopping, a function may well throw because its peers have left.
    if (kind == task_control::threw && !process->stopping) process->thrown = fields.take_text();
    if (kind == task_control::returned) {
      result.value = fields.take_text();
      finished = true;
      note_assertions();
    }
  }

  /// A failed assertion counts whatever else happens to the task.
  bool note_assertions() {
    process->read_output(result.output);
    const std::string text = process->take_failed_assertions();
    if (text.empty()) return false;
    process->failed = true;
    record_failure("failed an assertion:\n" + text);
    return true;
  }

  void bury(exit_status status) {
    const bool asserted = note_assertions();
    was_killed_ = process->doomed && status.signal == SIGKILL && !process->thrown;
    const bool quit = process->stopping && status.signal == 0 && (status.code == 0 || process->failed);
    const bool restart = !process->stopping && !asserted && automatic_restarts_ < commons_.options.max_restarts;
    const bool blamed = process->thrown || !(was_killed_ || quit);
    if (blamed && !restart) record_failure(process->thrown.value_or(status.describe()));
    result.killed = was_killed_ && !finished;
    if (process->stopping || !(restart || was_killed_)) finished = true;
    arrival.reset();
    process.reset();
    if (!restart) return;
    ++automatic_restarts_;
    start();
  }

  cluster_commons& commons_;
  int starts_ = 0;
  int automatic_restarts_ = 0;
  bool came_up_ = false;  ///< Its latest process got as far as taking calls.
  bool was_killed_ = false;
};

}  // namespace gangway::detail
