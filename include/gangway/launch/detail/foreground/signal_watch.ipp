#pragma once

#include <atomic>
#include <cerrno>

#include <unistd.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>

namespace gangway::detail {

/// Never closed, because a signal handler may still be writing to it.
inline const pipe_ends& signal_pipe() {
  static const auto* const ends = new pipe_ends{make_pipe()};
  return *ends;
}

inline std::atomic<bool> stop_is_pending = false;

/// The signal handler. Signal 0 stops the thread.
inline void write_to_signal_pipe(int number) {
  const int saved_errno = errno;
  if (number == SIGTSTP || number == SIGCONT) stop_is_pending = number == SIGTSTP;
  const char byte = static_cast<char>(number);
  [[maybe_unused]] const auto written = ::write(signal_pipe().writing.get(), &byte, 1);
  errno = saved_errno;
}

GANGWAY_INLINE signal_watch::signal_watch(const std::vector<int>& numbers, std::function<void(int)> on_signal) {
  thread_ = background_thread([source = signal_pipe().reading.get(), notify = std::move(on_signal)] {
    for (char number = 0; ::read(source, &number, 1) == 1 && number != 0;) notify(number);
  });
  struct sigaction handler{};
  handler.sa_handler = write_to_signal_pipe;
  handler.sa_flags = SA_RESTART;
  for (const int number : numbers) {
    struct sigaction previous{};
    ::sigaction(number, nullptr, &previous);
    previous_handlers_.emplace(previous_handlers_.begin(), number, previous);  // Reversed, in case of a repeat.
    if (previous.sa_handler != SIG_IGN) ::sigaction(number, &handler, nullptr);
  }
}

GANGWAY_INLINE signal_watch::~signal_watch() {
  for (const auto& [number, previous] : previous_handlers_) ::sigaction(number, &previous, nullptr);
  write_to_signal_pipe(0);
  thread_.join();
}

GANGWAY_INLINE void signal_watch::stop_until_continued() {
  if (!stop_is_pending.exchange(false)) return;
  const struct sigaction default_action{};
  struct sigaction handler{};
  sigset_t only;
  ::sigemptyset(&only);
  ::sigaddset(&only, SIGTSTP);
  ::sigaction(SIGTSTP, &default_action, &handler);
  ::raise(SIGTSTP);
  ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);  // The process stops here.
  ::pthread_sigmask(SIG_BLOCK, &only, nullptr);
  ::sigaction(SIGTSTP, &handler, nullptr);
}

GANGWAY_INLINE void die_of_signal(int number) {
  std::signal(number, SIG_DFL);
  ::kill(::getpid(), number);
}

}  // namespace gangway::detail
