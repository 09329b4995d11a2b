#pragma once

#include <gangway/launch/detail/foreground/signal_watch.hpp>

namespace gangway::detail {

GANGWAY_INLINE signal_watch::signal_watch(std::initializer_list<int> numbers, std::function<void(int)> on_signal) {
  thread_ = background_thread([source = pipe().reading.get(), notify = std::move(on_signal)] {
    for (char number = 0; ::read(source, &number, 1) == 1 && number != 0;) notify(number);
  });
  struct sigaction ours{};
  ours.sa_handler = pass_on;
  ours.sa_flags = SA_RESTART;
  for (const int number : numbers) {
    ::sigaction(number, nullptr, &found_[number]);
    const bool under_nohup = number == SIGHUP && found_[number].sa_handler == SIG_IGN;
    if (!under_nohup) ::sigaction(number, &ours, nullptr);
  }
}

GANGWAY_INLINE signal_watch::~signal_watch() {
  for (const auto& [number, theirs] : found_) ::sigaction(number, &theirs, nullptr);
  pass_on(0);
  thread_.join();
}

GANGWAY_INLINE const pipe_ends& signal_watch::pipe() {
  static const auto* const ends = new pipe_ends{make_pipe()};
  return *ends;
}

GANGWAY_INLINE void signal_watch::pass_on(int number) {
  const int interrupted = errno;
  const char byte = static_cast<char>(number);
  [[maybe_unused]] const auto written = ::write(pipe().writing.get(), &byte, 1);
  errno = interrupted;
}

}  // namespace gangway::detail
