#pragma once

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <set>
#include <string>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/launch/detail/agent/tree_signals.hpp>

namespace gangway::detail {

inline std::vector<process_info> highest_catchers(const std::vector<process_info>& members, pid_t first, int signal) {
  std::vector<process_info> catchers;
  std::set<pid_t> covered;
  for (const process_info& each : members) {
    const bool is_below_catcher = covered.contains(each.parent);
    if (is_below_catcher || each.catches(signal)) covered.insert(each.pid);
    if (!is_below_catcher && each.catches(signal)) catchers.push_back(each);
  }
  for (const process_info& each : members) {
    if (catchers.empty() && each.pid == first) catchers.push_back(each);
  }
  return catchers;
}

/// A filter reads a pipe that another member prints to, and has no handler. It ends by itself when that member does.
inline std::vector<process_info> all_but_filters(const std::vector<process_info>& members, pid_t first, int signal) {
  const auto stream_of = [](const process_info& process, int number) {
    std::error_code gone;
    return std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", process.pid, number), gone).string();
  };
  std::set<std::string> outputs;
  for (const process_info& each : members) {
    for (const int number : {STDOUT_FILENO, STDERR_FILENO}) outputs.insert(stream_of(each, number));
  }
  std::vector<process_info> others;
  for (const process_info& each : members) {
    const std::string input = stream_of(each, STDIN_FILENO);
    const bool reads_member = input.starts_with("pipe:") && outputs.contains(input);
    if (!reads_member || each.catches(signal) || each.pid == first) others.push_back(each);
  }
  return others;
}

GANGWAY_INLINE std::vector<process_info> signal_tree(const std::vector<process_info>& members, pid_t first,
                                                     int signal) {
  const bool is_notice = signal == SIGUSR1 || signal == SIGUSR2;
  const bool is_for_all = signal == SIGKILL || signal == SIGSTOP || signal == SIGCONT;
  std::vector<process_info> chosen = is_notice    ? highest_catchers(members, first, signal)
                                     : is_for_all ? members
                                                  : all_but_filters(members, first, signal);
  // A signal to the process group also reaches a child that was forked after `members` was read.
  const auto is_in_group = [&](const process_info& each) { return each.group == first; };
  const bool to_group = !is_notice && chosen.size() == members.size() && std::ranges::any_of(members, is_in_group);
  if (to_group) ::kill(-first, signal);
  for (const process_info& each : chosen) {
    if (!to_group || !is_in_group(each)) signal_process(each, signal);
  }
  return chosen;
}

}  // namespace gangway::detail
