#pragma once

#include <csignal>
#include <functional>
#include <initializer_list>
#include <thread>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Handles signals by calling `on_signal` on a background thread (the self-pipe trick). A process may have only one at
/// a time. Unlike Asio's `signal_set`, it sets SA_RESTART and restores the previous handlers when destroyed.
class signal_watch {
 public:
  signal_watch(std::initializer_list<int> numbers, std::function<void(int)> on_signal);
  signal_watch(const signal_watch&) = delete;
  signal_watch& operator=(const signal_watch&) = delete;
  ~signal_watch();

 private:
  std::vector<std::pair<int, struct sigaction>> previous_handlers_;
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/signal_watch.ipp>
#endif
