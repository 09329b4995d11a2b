#pragma once

#include <utility>

#include <gangway/launch/detail/agent/debugger_watch.hpp>

namespace gangway::detail {

/// The process's counts of context switches if a tracer has stopped it, and otherwise empty.
inline std::string switches_if_traced(pid_t pid) {
  const auto info = inspect_process(pid);
  if (!info || info->state != 't') return {};
  const std::string status = read_process_file(pid, "status");
  const std::size_t start = status.find("voluntary_ctxt_switches");
  return start == std::string::npos ? "unknown" : status.substr(start);
}

GANGWAY_INLINE bool debugger_watch::poll(pid_t main_process) {
  std::string switches = switches_if_traced(main_process);
  if (switches.empty() && found_ != 0) switches = switches_if_traced(found_);
  // strace stops a process too, but at each system call anew. So the process must not have run since the last poll.
  const bool has_stood_still = !switches.empty() && switches == last_switches_;
  last_switches_ = std::move(switches);
  const auto now = clock::now();
  if (has_stood_still) last_seen_stopped_ = now;
  const bool is_stopped = has_stood_still || (is_stopped_ && now - last_seen_stopped_ < time_to_continue);
  return std::exchange(is_stopped_, is_stopped) != is_stopped;
}

GANGWAY_INLINE void debugger_watch::search(const std::vector<process_info>& members) {
  found_ = 0;
  for (const process_info& each : members) {
    if (each.state == 't') found_ = each.pid;
  }
}

}  // namespace gangway::detail
