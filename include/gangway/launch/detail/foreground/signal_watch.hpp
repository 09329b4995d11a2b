#pragma once

#include <cerrno>
#include <csignal>
#include <functional>
#include <initializer_list>
#include <map>
#include <thread>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/spawn.hpp>

namespace gangway::detail {

/// Turns signals into calls on a thread of its own, while it exists. A process has one at a time. Unlike Asio's
/// `signal_set`, it lets the program's system calls carry on, and puts back the handlers that it found.
class signal_watch {
 public:
  signal_watch(std::initializer_list<int> numbers, std::function<void(int)> on_signal);
  signal_watch(const signal_watch&) = delete;
  signal_watch& operator=(const signal_watch&) = delete;
  ~signal_watch();

 private:
  /// Never closed, since a handler may still be running.
  static const pipe_ends& pipe();

  static void pass_on(int number);

  std::map<int, struct sigaction> found_;
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/signal_watch.ipp>
#endif
