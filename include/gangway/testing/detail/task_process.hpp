#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include <netinet/in.h>
#include <sys/socket.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/testing/detail/control_channel.hpp>

namespace gangway::detail {

/// A loopback port that the system gives to nobody else, though a server that asks for it by number may listen on it.
/// Nothing listens in between, so connecting to a dead task is refused, as it should be.
class reserved_port {
 public:
  reserved_port();

  std::uint16_t number() const { return number_; }

 private:
  descriptor socket_ = descriptor::checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot make a socket");
  std::uint16_t number_ = 0;
};

/// One life of a task, seen from the test: its process, and all that comes out of it.
class task_process {
 public:
  /// Lines are copied to standard error behind `echo_prefix`, unless that is empty.
  task_process(command what, duration patience, std::string echo_prefix);

  child_process child;
  control_channel channel;

  std::array<int, 4> descriptors() const { return {child.pidfd(), channel.get(), output_.get(), report_.get()}; }

  bool is_stopped() const;

  /// Appends what it has printed, as much as a pipe can have held.
  void read_output(std::string& kept);

  /// Catch2's account of the assertions that have failed since this was last asked, if any have.
  std::string take_failed_assertions();

 private:
  static constexpr std::size_t most_piped_bytes = std::size_t{1} << 20;
  static constexpr std::size_t kept_output_bytes = std::size_t{8} << 20;

  task_process(command what, duration patience, std::string echo_prefix, std::array<descriptor, 2> ends,
               pipe_ends report);

  /// Catch2 writes each failure as it happens, so the test learns of it even if the task never returns.
  static command as_task(command what, std::vector<int> descriptors);

  void echo(const std::string& fresh);

  output_pipe output_;
  output_pipe report_;
  std::string report_text_;
  std::string echo_prefix_;
  std::string unfinished_line_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/task_process.ipp>
#endif
