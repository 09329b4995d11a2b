#pragma once

#include <csignal>
#include <future>
#include <optional>
#include <thread>
#include <type_traits>
#include <utility>

#include <pthread.h>

#include <gangway/core/deadline.hpp>

namespace gangway::detail {

/// Keeps every signal from this thread while it lives.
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

/// Starts a thread that no signal is delivered to, so that the program's own way of handling them is undisturbed.
template <class Work>
std::thread background_thread(Work&& work) {
  const signals_blocked inherited;
  return std::thread{std::forward<Work>(work)};
}

/// Gives a deadline to a call that takes none. If it is late it is left to run on, so it must own all that it uses.
template <class Call>
std::optional<std::invoke_result_t<Call>> answer_by(deadline until, Call call) {
  std::packaged_task<std::invoke_result_t<Call>()> task{std::move(call)};
  auto answer = task.get_future();
  std::thread caller = background_thread(std::move(task));
  if (answer.wait_until(until.when()) != std::future_status::ready) {
    caller.detach();
    return std::nullopt;
  }
  caller.join();
  return answer.get();
}

}  // namespace gangway::detail
