#pragma once

#include <exception>
#include <functional>

#include <gangway/elastic/worker.hpp>

namespace gangway::detail {

/// Runs the user's function in a worker, and returns the worker's exit status. An exception is sent to the driver,
/// which reports it.
inline int run_worker_function(worker& self, const std::function<void(worker&)>& work) {
  try {
    work(self);
    return 0;
  } catch (...) {
    self.fail(std::current_exception());
    return self.was_dismissed() ? 0 : 1;
  }
}

}  // namespace gangway::detail
