#pragma once

#include <csignal>
#include <thread>
#include <utility>

#include <pthread.h>

namespace gangway::detail {

/// Starts a thread that no signal is delivered to, so that the program's own way of handling them is undisturbed.
template <class Work>
std::thread background_thread(Work&& work) {
  struct signals_blocked {
    sigset_t before{};
    signals_blocked() {
      sigset_t all;
      ::sigfillset(&all);
      ::pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~signals_blocked() { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } inherited;
  return std::thread{std::forward<Work>(work)};
}

}  // namespace gangway::detail
