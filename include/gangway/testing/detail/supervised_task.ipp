#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/testing/detail/supervised_task.hpp>

namespace gangway::detail {

GANGWAY_INLINE void supervised_task::start() {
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

GANGWAY_INLINE void supervised_task::assign(task_call next) {
  process->read_output(result.output);
  call = std::move(next);
  result = {};
  finished = false;
  send_call();
}

GANGWAY_INLINE void supervised_task::kill() {
  process->doomed = true;
  process->child.kill();
}

GANGWAY_INLINE void supervised_task::pump() {
  if (!process) return;
  const auto status = process->child.status();  // Asked first: all that a dead process sent is then there to read.
  while (const auto message = process->channel.receive()) take(message->kind, wire_reader{message->fields});
  process->read_output(result.output);
  if (status) bury(*status);
}

GANGWAY_INLINE std::string supervised_task::last_words() const {
  constexpr std::size_t shown = 4000;
  const auto text = trim(result.output);
  if (text.empty()) return {};
  return fmt::format("\nIts output ends:\n{}", text.substr(text.size() - std::min(text.size(), shown)));
}

GANGWAY_INLINE void supervised_task::record_failure(const std::string& cause) {
  result.failure = result.failure ? *result.failure + '\n' + cause : cause;
  commons_.failures.push_back(fmt::format("{} {}{}", id.name(), cause, last_words()));
}

GANGWAY_INLINE void supervised_task::take(task_control kind, wire_reader fields) {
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

GANGWAY_INLINE bool supervised_task::note_assertions() {
  process->read_output(result.output);
  const std::string text = process->take_failed_assertions();
  if (text.empty()) return false;
  process->failed = true;
  record_failure("failed an assertion:\n" + text);
  return true;
}

GANGWAY_INLINE void supervised_task::bury(exit_status status) {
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

}  // namespace gangway::detail
