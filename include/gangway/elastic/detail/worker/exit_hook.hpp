#pragma once

#include <functional>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail::control {

/// Calls a function if this process calls `exit` while the hook exists. A forked child's `exit` does not count.
class exit_hook {
 public:
  explicit exit_hook(std::function<void()> action);
  exit_hook(const exit_hook&) = delete;
  exit_hook& operator=(const exit_hook&) = delete;

  /// Waits for the function, if another thread is running it.
  ~exit_hook();

 private:
  struct registry;
  static registry& all();
  static void run_all();

  std::function<void()> action_;
  int process_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/exit_hook.ipp>
#endif
