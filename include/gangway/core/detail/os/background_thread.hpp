#pragma once

#include <csignal>
#include <future>
#include <optional>
#include <system_error>
#include <thread>
#include <type_traits>
#include <utility>

#include <pthread.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// Blocks all signals in this thread for the lifetime of the object.
class signals_blocked {
 public:
  signals_blocked() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  signals_blocked(const signals_blocked&) = delete;
  signals_blocked& operator=(const signals_blocked&) = delete;
  ~signals_blocked() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Starts a thread with all signals blocked, so that it does not interfere with the application's signal handling.
template <class Work>
std::thread background_thread(Work&& work) {
  const signals_blocked inherited;
  try {
    return std::thread{std::forward<Work>(work)};
  } catch (const std::system_error& refusal) {
    fail_to_create("a thread", refusal.code().value());
  }
}

/// Runs a blocking call on a new thread, and returns nothing if it misses the deadline. The thread is then detached, so
/// the call must own everything that it uses.
template <class Call>
std::optional<std::invoke_result_t<Call>> call_with_deadline(deadline until, Call call) {
  std::packaged_task<std::invoke_result_t<Call>()> task{std::move(call)};
  auto result = task.get_future();
  std::thread thread = background_thread(std::move(task));
  if (result.wait_until(until.when()) != std::future_status::ready) {
    thread.detach();
    return std::nullopt;
  }
  thread.join();
  return result.get();
}

}  // namespace gangway::detail
