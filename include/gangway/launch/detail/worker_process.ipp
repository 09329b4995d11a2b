#pragma once

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <unistd.h>

#include <gangway/launch/detail/foreground/signal_watch.hpp>
#include <gangway/launch/detail/run_worker_function.hpp>
#include <gangway/launch/detail/worker_process.hpp>

namespace gangway::detail {

/// A worker that is out of the job cannot tell the driver of a failure, so this prints it.
inline void save_last_commit_or_print(worker& self) {
  try {
    self.save_last_commit();
  } catch (const error& cause) {
    std::fprintf(stderr, "gangway: the last commit is not saved: %s\n", cause.what());
  }
}

GANGWAY_INLINE int run_worker_process(any_transport transport, join_options options,
                                      const std::function<void(worker&)>& work) {
  ::unsetenv("GANGWAY_WORKER");              // This worker's own children are not workers.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // stdout is a pipe. Line buffering keeps finished lines if we are killed.
  worker self{transport, std::move(options)};

  constexpr std::array fatal_signals{SIGINT, SIGHUP, SIGQUIT};
  std::array<struct sigaction, fatal_signals.size()> own_handlers{};
  for (std::size_t at = 0; at < fatal_signals.size(); ++at) ::sigaction(fatal_signals[at], nullptr, &own_handlers[at]);
  const signal_watch signals{{SIGTERM, SIGINT, SIGHUP, SIGQUIT}, [&](int number) {
                               if (number == SIGTERM) return self.preempt();
                               save_last_commit_or_print(self);
                               std::signal(number, SIG_DFL);
                               ::kill(::getpid(), number);
                             }};
  for (std::size_t at = 0; at < fatal_signals.size(); ++at) {
    if (own_handlers[at].sa_handler != SIG_DFL) ::sigaction(fatal_signals[at], &own_handlers[at], nullptr);
  }

  bool has_returned = false;
  const int status = run_worker_function(self, [&](worker& same) {
    work(same);
    has_returned = true;
  });
  if (!has_returned) save_last_commit_or_print(self);
  return status;
}

}  // namespace gangway::detail
