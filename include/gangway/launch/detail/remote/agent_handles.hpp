#pragma once

#include <array>
#include <climits>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <sys/ioctl.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/agent/bootstrap_message.hpp>

namespace gangway::detail::control {

/// An agent that is a child of this process.
class local_agent final : public agent_handle {
 public:
  local_agent(command program, const std::string& brief) {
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
  local_agent(const local_agent&) = delete;
  local_agent& operator=(const local_agent&) = delete;

  /// The leash closes only when the agent and its keeper have both cleaned up.
  ~local_agent() override {
    stop();
    wait_for_any({leash_.get()}, patience);
  }

  int descriptor() const override { return leash_.get(); }

  void stop() override {
    ::shutdown(leash_.get(), SHUT_WR);
    process_->signal(SIGCONT);
    // A program that has yet to read its brief has started nothing, and may be busy for long before it does.
    if (int unread = 0; ::ioctl(leash_.get(), TIOCOUTQ, &unread) == 0 && unread > 0) process_->kill();
  }

 private:
  static constexpr duration patience = std::chrono::seconds{30};

  std::optional<child_process> process_;
  detail::descriptor leash_;
};

/// An agent at the far end of a carrier such as ssh, whose standard input is the leash.
class carried_agent final : public agent_handle {
 public:
  carried_agent(command carrier, std::string input)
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
  carried_agent(const carried_agent&) = delete;
  carried_agent& operator=(const carried_agent&) = delete;
  ~carried_agent() override {
    stop();
    if (thread_.joinable()) thread_.join();
  }

  int descriptor() const override { return carrier_.pidfd(); }

  void stop() override {
    ::shutdown(leash_.get(), SHUT_RDWR);
    stopped_.ring();
  }

  void abandon() override {
    abandoned_.ring();
    stop();
  }

  std::string ending() override {
    stop();
    thread_.join();
    try {
      const exit_status status = carrier_.status().value_or(exit_status{});
      return fmt::format("ended: {} {}{}", name_, status.describe(),
                         last_words_.empty() ? "" : " (" + last_words_ + ')');
    } catch (const error&) {  // The program ignores SIGCHLD.
      return "ended";
    }
  }

 private:
  static constexpr duration time_to_clean_up = std::chrono::seconds{5};

  static command leashed(command carrier) {
    carrier.input = stream::pipe;
    carrier.output = stream::discard;
    carrier.errors = stream::pipe;  // Given ours, ssh would make it non-blocking for this whole process.
    return carrier;
  }

  /// Until the carrier has ended, the bell rings or the deadline comes.
  void relay_errors(int bell, deadline until) {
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

  std::string name_, last_words_;
  child_process carrier_;
  detail::descriptor leash_, errors_;
  event_fd stopped_, abandoned_;
  std::thread thread_;
};

}  // namespace gangway::detail::control
