#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/launch/detail/remote/agent_handles.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE local_agent::local_agent(command program, const std::string& brief) {
  auto [ours, theirs] = make_socket_pair();
  program.environment["GANGWAY_AGENT"] = "3";
  program.descriptors = {theirs.get()};
  program.output = stream::discard;
  program.orphan_signal = 0;  // It has the leash instead, and must live to clean up.
  process_.emplace(program);
  leash_ = std::move(ours);
  theirs = {};
  if (!send_all(leash_.get(), brief, patience)) fail(errc::system, "{} does not take its brief", program.program);
}

GANGWAY_INLINE local_agent::~local_agent() {
  stop();
  wait_for_any({leash_.get()}, patience);
}

GANGWAY_INLINE void local_agent::stop() {
  ::shutdown(leash_.get(), SHUT_WR);
  process_->signal(SIGCONT);
  // A program that has yet to read its brief has started nothing, and may be busy for long before it does.
  if (int unread = 0; ::ioctl(leash_.get(), TIOCOUTQ, &unread) == 0 && unread > 0) process_->kill();
}

GANGWAY_INLINE carried_agent::carried_agent(command carrier, std::string input)
    : name_{carrier.program},
      carrier_{leashed(std::move(carrier))},
      leash_{carrier_.take_input()},
      errors_{carrier_.take_errors()} {
  thread_ = background_thread([this, input = std::move(input)] {
    // The driver's deadline for the agent bounds both: it stops the agent, and that ends the sending too.
    send_all(leash_.get(), input, clock::time_point::max());
    relay_errors(stopped_.get(), clock::time_point::max());
    // A carrier that is cut off never hears that the agent has gone. The agent then misses the driver's heartbeats.
    relay_errors(abandoned_.get(), time_to_clean_up);
    carrier_.kill();
  });
}

GANGWAY_INLINE carried_agent::~carried_agent() {
  stop();
  if (thread_.joinable()) thread_.join();
}

GANGWAY_INLINE void carried_agent::stop() {
  ::shutdown(leash_.get(), SHUT_RDWR);
  stopped_.ring();
}

GANGWAY_INLINE void carried_agent::abandon() {
  abandoned_.ring();
  stop();
}

GANGWAY_INLINE std::string carried_agent::ending() {
  stop();
  thread_.join();
  try {
    const exit_status status = carrier_.status().value_or(exit_status{});
    return fmt::format("ended: {} {}{}", name_, status.describe(), last_words_.empty() ? "" : " (" + last_words_ + ')');
  } catch (const error&) {  // The program ignores SIGCHLD.
    return "ended";
  }
}

GANGWAY_INLINE command carried_agent::leashed(command carrier) {
  carrier.input = stream::pipe;
  carrier.output = stream::discard;
  carrier.errors = stream::pipe;  // Given ours, ssh would make it non-blocking for this whole process.
  return carrier;
}

GANGWAY_INLINE void carried_agent::relay_errors(int bell, deadline until) {
  std::array<char, PIPE_BUF> block;
  while (wait_for_any({errors_.get(), carrier_.pidfd(), bell}, until) && !until.passed()) {
    if (!wait_for_any({errors_.get()}, duration::zero())) return;
    const auto count = ::read(errors_.get(), block.data(), block.size());
    if (count <= 0) {
      errors_ = {};
      continue;
    }
    const auto lines = words_of({block.data(), static_cast<std::size_t>(count)}, "\r\n");
    if (!lines.empty()) last_words_ = lines.back().substr(0, 200);
    // The driver waits for this thread, so text that nobody takes is dropped.
    if (!wait_for_any({STDERR_FILENO}, std::chrono::milliseconds{100}, POLLOUT)) continue;
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, block.data(), count);
  }
}

}  // namespace gangway::detail::control
