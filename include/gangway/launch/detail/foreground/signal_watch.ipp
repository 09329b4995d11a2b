#pragma once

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

/// The signal handler. Signal 0 stops the thread.
inline void write_to_signal_pipe(int number) {
  const int saved_errno = errno;
  const char byte = static_cast<char>(number);
  [[maybe_unused]] const auto written = ::write(signal_pipe().writing.get(), &byte, 1);
  errno = saved_errno;
}

GANGWAY_INLINE signal_watch::signal_watch(std::initializer_list<int> numbers, std::function<void(int)> on_signal) {
  thread_ = background_thread([source = signal_pipe().reading.get(), notify = std::move(on_signal)] {
    for (char number = 0; ::read(source, &number, 1) == 1 && number != 0;) notify(number);
  });
  struct sigaction handler{};
  handler.sa_handler = write_to_signal_pipe;
  handler.sa_flags = SA_RESTART;
  for (const int number : numbers) {
    struct sigaction previous{};
    ::sigaction(number, nullptr, &previous);
    previous_handlers_.emplace_back(number, previous);
    const bool under_nohup = number == SIGHUP && previous.sa_handler == SIG_IGN;
    if (!under_nohup) ::sigaction(number, &handler, nullptr);
  }
}

GANGWAY_INLINE signal_watch::~signal_watch() {
  for (const auto& [number, previous] : previous_handlers_) ::sigaction(number, &previous, nullptr);
  write_to_signal_pipe(0);
  thread_.join();
}

}  // namespace gangway::detail
