#pragma once

#include <csignal>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Handles signals by calling `on_signal` on a background thread (the self-pipe trick). A process may have only one at
/// a time. Unlike Asio's `signal_set`, it sets SA_RESTART and restores the previous handlers when destroyed. A
/// signal that is ignored stays ignored.
class signal_watch {
 public:
  signal_watch(const std::vector<int>& numbers, std::function<void(int)> on_signal);
  signal_watch(const signal_watch&) = delete;
  signal_watch& operator=(const signal_watch&) = delete;
  ~signal_watch();

  /// For `on_signal`, after SIGTSTP: stops this process as that signal would have, and returns when it continues. It
  /// does not stop if SIGCONT has come since, provided that SIGCONT is watched too.
  static void stop_until_continued();

 private:
  std::vector<std::pair<int, struct sigaction>> previous_handlers_;
  std::thread thread_;
};

/// Kills this process with a signal that it has been handling.
void die_of_signal(int number);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/signal_watch.ipp>
#endif
