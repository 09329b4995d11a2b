#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// The caller's own number for a supervised process.
using process_key = std::uint32_t;

/// Bytes that a supervised process has written, or its exit.
struct process_event {
  /// The first four are the streams, in the order in which the events of one process are listed.
  enum kind_type { output, errors, report, channel, exited };

  process_key key;
  kind_type kind;
  std::string bytes;
  exit_status status;  ///< For `exited`.
};

/// The parent's ends of a pipe and a socket whose other ends a child gets through `command::descriptors`.
struct extra_streams {
  descriptor report;
  descriptor channel;
};

/// Starts child processes, collects their output and exits, and signals them. The agent, `run_processes` and the test
/// cluster all supervise through this class.
///
/// It has no thread, event loop or signal handler, only one descriptor to wait on, because the last two run inside the
/// user's process and must not take over its SIGCHLD or reap its other children. When to restart a process, and how
/// long to wait between `signal` and `kill`, is the caller's policy.
///
/// Nothing is left behind. A child's process group is killed when the child exits, when this object is destroyed and,
/// by the kernel, when this process dies, even of SIGKILL. Only a descendant that has left the group escapes; the
/// agent, which has a process to itself, catches those with a subreaper.
class process_supervisor {
 public:
  process_supervisor() : process_supervisor{group_ends::with_child} {}

  /// With `group_ends::with_owner`, a process that has exited stays until `remove`, and the output of its descendants
  /// is still collected.
  explicit process_supervisor(group_ends groups);

  /// Starts a process under the caller's `key`. Its streams that are `stream::pipe`, and `extra`, are collected.
  void start(process_key key, const command& program, extra_streams extra = {});

  /// Readable when `take_events` has something. Another thread may wait on it while this object is in use.
  int get() const { return epoll_.get(); }

  /// Never blocks, and reads at most one pipe's capacity from each stream. What a process wrote before it sent bytes on
  /// its channel, or before it exited, is listed before that event. A process is forgotten once its exit is listed.
  std::vector<process_event> take_events();

  /// The same for one process, so that a caller which has stopped reading output can still collect an exit.
  std::vector<process_event> take_events(process_key key);

  bool empty() const { return processes_.empty(); }
  bool contains(process_key key) const { return processes_.contains(key); }

  // These need a `key` that it contains.

  pid_t pid(process_key key) const { return processes_.at(key).child.pid(); }

  /// Whether the process is stopped by a signal. A stop does not make `get` readable: ask on SIGCHLD, or periodically.
  bool is_stopped(process_key key) const;

  /// Both reach the whole process group.
  void signal(process_key key, int number) const { processes_.at(key).child.signal_group(number); }
  void kill(process_key key) const { processes_.at(key).child.kill(); }

  /// Kills and reaps a process, and drops its events.
  void remove(process_key key);

 private:
  struct process {
    child_process child;
    std::array<descriptor, process_event::exited> streams;
    bool has_exited = false;
  };

  void watch(process_key key, int file);

  /// Must precede closing the file. Otherwise a copy in a forked child would keep it in the epoll set.
  void unwatch(int file) const;

  /// Reads what the stream holds now, and closes it at its end.
  std::string read_available(descriptor& stream) const;

  group_ends groups_;
  descriptor epoll_;
  std::map<process_key, process> processes_;
};

/// Reassembles a process's output into whole lines.
class line_buffer {
 public:
  /// Returns the lines that `bytes` complete, each with its newline. A line of over 1 MiB is broken.
  std::string append(std::string_view bytes);

  /// Returns the unfinished last line, if there is one, with a newline added.
  std::string flush();

 private:
  std::string unfinished_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/process_supervisor.ipp>
#endif
