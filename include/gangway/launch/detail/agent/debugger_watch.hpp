#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/process_table.hpp>

namespace gangway::detail {

/// Finds out, by polling, whether a debugger keeps a worker stopped. Only the debugger is told of such a stop.
class debugger_watch {
 public:
  /// Looks at the worker's main process, and at the one that `search` has found. Returns whether `is_stopped` has
  /// changed.
  bool poll(pid_t main_process);

  /// Looks for a debugged process among all of the worker's.
  void search(const std::vector<process_info>& members);

  bool is_stopped() const { return is_stopped_; }

 private:
  /// Stepping through a program counts as one stop.
  static constexpr duration time_to_continue = std::chrono::seconds{1};

  pid_t found_ = 0;
  std::string last_switches_;
  clock::time_point last_seen_stopped_;
  bool is_stopped_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/debugger_watch.ipp>
#endif
