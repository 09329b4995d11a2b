#pragma once

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include <unistd.h>

#include <gangway/elastic/detail/worker/exit_hook.hpp>

namespace gangway::detail::control {

struct exit_hook::registry {
  std::atomic<int> process = 0;  ///< The last to add a hook. In a forked child, the mutex may be locked for ever.
  std::mutex mutex;
  std::vector<const exit_hook*> hooks;
};

GANGWAY_INLINE exit_hook::registry& exit_hook::all() {
  // Never destroyed, because a hook may belong to a static object.
  static registry* const instance = [] {
    std::atexit(run_all);
    return new registry;
  }();
  return *instance;
}

GANGWAY_INLINE void exit_hook::run_all() {
  if (all().process != ::getpid()) return;
  const std::lock_guard lock{all().mutex};
  for (const exit_hook* each : all().hooks) {
    if (each->process_ == ::getpid()) each->action_();
  }
}

GANGWAY_INLINE exit_hook::exit_hook(std::function<void()> action) : action_{std::move(action)}, process_{::getpid()} {
  const std::lock_guard lock{all().mutex};
  all().process = process_;
  all().hooks.push_back(this);
}

GANGWAY_INLINE exit_hook::~exit_hook() {
  const std::lock_guard lock{all().mutex};
  std::erase(all().hooks, this);
}

}  // namespace gangway::detail::control
