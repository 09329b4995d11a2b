#pragma once

#include <cerrno>
#include <csignal>
#include <functional>
#include <initializer_list>
#include <map>
#include <thread>
#include <utility>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/spawn.hpp>

namespace gangway::detail {

/// Turns signals into calls on a thread of its own, while it exists. A process has one at a time. Unlike Asio's
/// `signal_set`, it lets the program's system calls carry on, and puts back the handlers that it found.
class signal_watch {
 public:
  signal_watch(std::initializer_list<int> numbers, std::function<void(int)> on_signal) {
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
  signal_watch(const signal_watch&) = delete;
  signal_watch& operator=(const signal_watch&) = delete;
  ~signal_watch() {
    for (const auto& [number, theirs] : found_) ::sigaction(number, &theirs, nullptr);
    pass_on(0);
    thread_.join();
  }

 private:
  /// Never closed, since a handler may still be running.
  static const pipe_ends& pipe() {
    static const auto* const ends = new pipe_ends{make_pipe()};
    return *ends;
  }

  static void pass_on(int number) {
    const int interrupted = errno;
    const char byte = static_cast<char>(number);
    [[maybe_unused]] const auto written = ::write(pipe().writing.get(), &byte, 1);
    errno = interrupted;
  }

  std::map<int, struct sigaction> found_;
  std::thread thread_;
};

}  // namespace gangway::detail
