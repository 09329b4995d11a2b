#pragma once

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/testing/detail/task_record.hpp>

namespace gangway::detail {

GANGWAY_INLINE task_record::task_record(task_id id, process_key key, test_cluster_state& cluster)
    : id{std::move(id)}, key{key}, cluster_{cluster} {}

GANGWAY_INLINE void task_record::start() {
  const std::string config = tf_config{.cluster = cluster_.spec, .task = id}.to_json();
  auto [ours, theirs] = make_socket_pair();
  pipe_ends report = make_pipe();
  command program = this_program();
  // Catch2 writes each failed assertion to the report pipe at once, so the test sees it even if the task never returns.
  program.arguments = {task_test_case, "--reporter", "console", "--out",
                       fmt::format("/proc/self/fd/{}", task_report_descriptor)};
  program.environment = cluster_.options.environment;
  program.environment["TF_CONFIG"] = config;
  program.environment[task_marker_variable] = "1";
  program.output = stream::pipe;
  program.errors = stream::merge;
  program.descriptors = {theirs.get(), report.writing.get()};
  auto for_reading = descriptor::checked(::fcntl(ours.get(), F_DUPFD_CLOEXEC, 0), "cannot duplicate a socket");
  cluster_.supervisor.start(key, program, {.report = std::move(report.reading), .channel = std::move(for_reading)});
  theirs = {};  // So that a send fails at once if the task has died.
  process = process_state{.socket = std::move(ours)};

  send(to_task::settings{config, cluster_.key.reveal(), cluster_.store_port, cluster_.options.timeout, starts_++});
  became_ready_ = false;
  result.killed = false;
  if (!finished) return send_call();
  if (role_call) assign(*role_call);
}

GANGWAY_INLINE void task_record::assign(task_call next) {
  call = std::move(next);
  result = {};
  finished = false;
  send_call();
}

GANGWAY_INLINE void task_record::send(const task_message& message) const {
  send_task_message(process->socket.get(), message, cluster_.options.timeout);
}

GANGWAY_INLINE void task_record::send_call() const { send(to_task::call{call->function, call->argument}); }

GANGWAY_INLINE void task_record::kill() {
  process->sent_kill = true;
  cluster_.supervisor.kill(key);
}

GANGWAY_INLINE void task_record::on_event(const process_event& event) {
  if (!process) return;
  if (event.kind == process_event::exited) return on_exit(event.status);
  if (event.kind == process_event::output) return on_output(event.bytes);
  if (event.kind == process_event::report) {
    if (process->report.size() < kept_output_bytes) process->report += event.bytes;
    return;
  }
  process->received += event.bytes;
  while (const auto message = take_task_message(process->received)) on_message(*message);
}

GANGWAY_INLINE void task_record::on_output(const std::string& bytes) {
  std::string& kept = result.output;
  if (kept.size() > 2 * kept_output_bytes) kept.erase(0, kept.size() - kept_output_bytes);
  kept += bytes;
  if (cluster_.options.echo_output) echo(process->echoed.append(bytes));
}

GANGWAY_INLINE void task_record::echo(std::string_view lines) const {
  for (std::size_t length = 0; (length = lines.find('\n') + 1) > 0; lines.remove_prefix(length)) {
    fmt::print(stderr, "[{}-{}]: {}", id.job, id.index, lines.substr(0, length));
  }
}

GANGWAY_INLINE void task_record::on_message(const task_message& message) {
  if (std::holds_alternative<to_test::ready>(message)) became_ready_ = true;
  if (const auto* pong = std::get_if<to_test::pong>(&message)) process->last_pong = pong->number;
  if (const auto* request = std::get_if<to_test::barrier_request>(&message)) {
    barrier = barrier_wait{request->roles, request->timeout};
  }
  const auto* ended = std::get_if<to_test::call_ended>(&message);
  if (ended == nullptr) return;
  if (ended->threw) {
    // Once the cluster is stopping, an exception is not a failure: the function may throw because its peers have left.
    if (!process->sent_quit) process->thrown = ended->text;
    return;
  }
  result.value = ended->text;
  finished = true;
  record_failed_assertions();
}

GANGWAY_INLINE void task_record::on_exit(exit_status status) {
  echo(process->echoed.flush());
  const bool has_asserted = record_failed_assertions();
  was_killed_ = process->sent_kill && status.signal == SIGKILL && !process->thrown;
  const bool has_quit = process->sent_quit && status.signal == 0 && (status.code == 0 || process->failed_assertion);
  const bool restarts = !process->sent_quit && !has_asserted && automatic_restarts_ < cluster_.options.max_restarts;
  const bool is_unexpected = process->thrown || !(was_killed_ || has_quit);
  if (is_unexpected && !restarts) record_failure(process->thrown.value_or(status.describe()));
  result.killed = was_killed_ && !finished;
  if (process->sent_quit || !(restarts || was_killed_)) finished = true;
  barrier.reset();
  process.reset();
  if (!restarts) return;
  ++automatic_restarts_;
  start();
}

GANGWAY_INLINE bool task_record::record_failed_assertions() {
  const std::string report = std::exchange(process->report, {});
  const auto first = report.find("FAILED:");
  if (first == std::string::npos) return false;
  // From the paragraph of the first failure up to Catch2's summary.
  const auto failures = std::string_view{report}.substr(report.rfind("\n\n", first) + 1);
  process->failed_assertion = true;
  record_failure(fmt::format("failed an assertion:\n{}", trim(failures.substr(0, failures.find("\n=========")))));
  return true;
}

GANGWAY_INLINE void task_record::record_failure(const std::string& cause) {
  result.failure = result.failure ? *result.failure + '\n' + cause : cause;
  cluster_.failures.push_back(fmt::format("{} {}{}", id.name(), cause, output_tail()));
}

GANGWAY_INLINE void task_record::abandon(const std::string& cause) {
  record_failure("could not be supervised: " + cause);
  finished = true;
  barrier.reset();
  process.reset();
  cluster_.supervisor.remove(key);
}

GANGWAY_INLINE std::optional<std::string> task_record::unexpected_end() const {
  if (process && process->frozen) return "is frozen by the test";
  if (was_killed()) return "was killed by the test";
  return busy() ? std::nullopt : result.failure;
}

GANGWAY_INLINE std::string task_record::output_tail() const {
  constexpr std::size_t shown = 4000;
  const auto text = trim(result.output);
  if (text.empty()) return {};
  return fmt::format("\nIts output ends:\n{}", text.substr(text.size() - std::min(text.size(), shown)));
}

}  // namespace gangway::detail
