#pragma once

#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/os/process_table.hpp>

namespace support {

/// A shell starts a background command with these ignored, and the programs under test would inherit that.
inline const bool interrupts_are_restored = [] {
  for (const int number : {SIGINT, SIGQUIT}) std::signal(number, SIG_DFL);
  return true;
}();

/// Whether a process, ours or not, has ended by the deadline. A zombie has.
inline bool ends(pid_t pid, gangway::deadline until = std::chrono::seconds{30}) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds{2})) {
    const std::string status = gangway::detail::read_process_file(pid, "status");
    const auto has = [&](const char* line) { return status.find(line) != std::string::npos; };
    if (status.empty() || (has("State:\tZ") && has("Threads:\t1\n"))) return true;
    if (until.passed()) return false;
  }
}

}  // namespace support
