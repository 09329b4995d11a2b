#pragma once

#include <climits>
#include <optional>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/remote/agent_handles.hpp>

namespace gangway::detail::control {

/// An agent that is a child of this process.
class local_agent final : public agent_handle {
 public:
  local_agent(command program, const std::string& bootstrap) {
    auto [ours, theirs] = make_socket_pair();
    program.environment["GANGWAY_AGENT"] = "3";
    program.descriptors = {theirs.get()};
    // For a lone worker. It is not the agent's own input, which the user's code before `job<>::run` might read.
    if (::fcntl(STDIN_FILENO, F_GETFD) == 0) {
      program.environment["GANGWAY_AGENT_INPUT"] = "4";
      program.descriptors.push_back(STDIN_FILENO);
    }
    program.output = stream::discard;
    program.orphan_signal = 0;  // If we die, it sees the parent pipe close, and must stay alive to clean up.
    process_.emplace(program);
    parent_pipe_ = std::move(ours);
    theirs = {};
    if (!send_all(parent_pipe_.get(), bootstrap, timeout)) {
      fail(errc::system, "the agent program {} did not read its bootstrap message", program.program);
    }
  }
  local_agent(const local_agent&) = delete;
  local_agent& operator=(const local_agent&) = delete;

  /// The other end of the pipe closes only when the agent and its subreaper have both cleaned up. Each `stop`
  /// continues them, in case they have been stopped since the last.
  ~local_agent() override {
    const deadline until{timeout};
    do stop();
    while (!wait_for_any({parent_pipe_.get()}, std::chrono::milliseconds{100}) && !until.passed());
  }

  int descriptor() const override { return parent_pipe_.get(); }

  void stop() override {
    ::shutdown(parent_pipe_.get(), SHUT_WR);
    process_->signal(SIGCONT);
    // A program that has not read its bootstrap message has started nothing, and may take long to get there.
    if (int unread = 0; ::ioctl(parent_pipe_.get(), TIOCOUTQ, &unread) == 0 && unread > 0) process_->kill();
  }

 private:
  static constexpr duration timeout = std::chrono::seconds{30};

  std::optional<child_process> process_;
  detail::descriptor parent_pipe_;
};

/// An agent on another machine. The standard input of the local ssh or srun process is its parent pipe.
class remote_agent final : public agent_handle {
 public:
  remote_agent(command remote_shell, std::string input, std::optional<relay_client> relay)
      : shell_name_{remote_shell.program},
        relay_{std::move(relay)},
        shell_{with_pipes(std::move(remote_shell))},
        parent_pipe_{shell_.take_input()},
        output_{shell_.take_output()},
        errors_{shell_.take_errors()} {
    thread_ = background_thread([this, input = std::move(input)] {
      // These two need no deadline of their own: the driver's start timeout leads to `stop`, which ends both.
      send_all(parent_pipe_.get(), input, clock::time_point::max());
      forward_errors(stopped_.get(), clock::time_point::max());
      // After a network failure, ssh never learns that the agent has exited, so it is killed. The agent itself exits
      // when the driver's heartbeats stop.
      forward_errors(abandoned_.get(), cleanup_timeout);
      shell_.kill();
    });
  }
  remote_agent(const remote_agent&) = delete;
  remote_agent& operator=(const remote_agent&) = delete;
  ~remote_agent() override {
    stop();
    if (thread_.joinable()) thread_.join();
  }

  int descriptor() const override { return shell_.exit_descriptor(); }

  void stop() override {
    ::shutdown(parent_pipe_.get(), SHUT_RDWR);
    stopped_.notify();
  }

  void abandon() override {
    abandoned_.notify();
    stop();
  }

  std::string ending() override {
    stop();
    thread_.join();
    try {
      const exit_status status = shell_.status().value_or(exit_status{});
      return fmt::format("ended: {} {}{}", shell_name_, status.describe(),
                         last_error_line_.empty() ? "" : " (" + last_error_line_ + ')');
    } catch (const error&) {  // The status is unknown if the user's program ignores SIGCHLD.
      return "ended";
    }
  }

 private:
  static constexpr duration cleanup_timeout = std::chrono::seconds{5};

  command with_pipes(command remote_shell) const {
    remote_shell.input = stream::pipe;
    remote_shell.output = relay_ ? stream::pipe : stream::discard;
    remote_shell.errors = stream::pipe;  // If it inherited our stderr, ssh would make that non-blocking for us too.
    return remote_shell;
  }

  /// Copies the standard error of the shell and the agent to ours, until the shell exits, `interrupt` is readable or
  /// the deadline passes.
  void forward_errors(int interrupt, deadline until) {
    while (wait_for_any({output_.get(), errors_.get(), shell_.exit_descriptor(), interrupt}, until) &&
           !until.passed()) {
      if (wait_for_any({output_.get()}, duration::zero())) {
        const auto [reply, errors] = relay_->receive(read_block(output_));
        send_all(parent_pipe_.get(), reply, clock::time_point::max());
        show(errors);
      } else if (wait_for_any({errors_.get()}, duration::zero())) {
        show(read_block(errors_));
      } else {
        return;
      }
    }
  }

  void show(std::string_view errors) {
    if (const auto lines = words_of(errors, "\r\n"); !lines.empty()) last_error_line_ = lines.back().substr(0, 200);
    // The driver waits for this thread, so text is dropped if our stderr is full.
    while (!errors.empty() && wait_for_any({STDERR_FILENO}, std::chrono::milliseconds{100}, POLLOUT)) {
      const std::string_view block = errors.substr(0, PIPE_BUF);
      [[maybe_unused]] const auto written = ::write(STDERR_FILENO, block.data(), block.size());
      errors.remove_prefix(block.size());
    }
  }

  std::string shell_name_, last_error_line_;
  std::optional<relay_client> relay_;
  child_process shell_;
  detail::descriptor parent_pipe_, output_, errors_;
  event_fd stopped_, abandoned_;
  std::thread thread_;
};

GANGWAY_INLINE std::unique_ptr<agent_handle> start_local_agent(command program, const std::string& bootstrap) {
  return std::make_unique<local_agent>(std::move(program), bootstrap);
}

GANGWAY_INLINE std::unique_ptr<agent_handle> start_ssh_agent(command ssh, std::string input) {
  return std::make_unique<remote_agent>(std::move(ssh), std::move(input), std::nullopt);
}

GANGWAY_INLINE std::unique_ptr<agent_handle> start_srun_agent(command srun, relay_client relay) {
  return std::make_unique<remote_agent>(std::move(srun), "", std::move(relay));
}

}  // namespace gangway::detail::control
