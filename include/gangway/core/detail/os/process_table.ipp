#pragma once

#include <algorithm>
#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/process_table.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<pid_t> all_processes() {
  std::vector<pid_t> found;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", no_proc}) {
    if (const auto pid = parse_integer<pid_t>(entry.path().filename().native())) found.push_back(*pid);
  }
  return found;
}

GANGWAY_INLINE bool is_own_child(pid_t pid) {
  siginfo_t info{};
  return ::waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

GANGWAY_INLINE std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  for (const pid_t pid : all_processes()) {
    if (is_own_child(pid)) children.push_back(pid);
  }
  return children;
}

GANGWAY_INLINE std::string read_process_file(pid_t pid, std::string_view name) {
  static const bool proc_is_ours = [] {
    std::error_code no_proc;
    return parse_integer<pid_t>(std::filesystem::read_symlink("/proc/self", no_proc).native()) == ::getpid();
  }();
  if (!proc_is_ours) return {};
  const descriptor file{::open(fmt::format("/proc/{}/{}", pid, name).c_str(), O_RDONLY | O_CLOEXEC)};
  std::string text(8192, '\0');
  text.resize(file ? std::max<ssize_t>(::read(file.get(), text.data(), text.size()), 0) : 0);
  return text;
}

GANGWAY_INLINE std::optional<process_info> inspect_process(pid_t pid) {
  const std::string line = read_process_file(pid, "stat");
  // The second field is the program's name in parentheses, which may contain any character.
  const auto words = words_of(std::string_view{line}.substr(line.rfind(')') + 1));
  if (words.size() < 32) return std::nullopt;
  const auto field = [&](std::size_t number) { return parse_integer<std::uint64_t>(words[number - 3]).value_or(0); };
  const duration tick = duration{std::chrono::seconds{1}} / ::sysconf(_SC_CLK_TCK);
  return process_info{.pid = pid,
                      .parent = static_cast<pid_t>(field(4)),
                      .group = static_cast<pid_t>(field(5)),
                      .state = words[0][0],
                      .start_time = field(22),
                      .ignored_signals = field(33),
                      .caught_signals = field(34),
                      .cpu_time = tick * static_cast<std::int64_t>(field(14) + field(15) + field(16) + field(17)),
                      .resident_bytes = field(24) * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE))};
}

GANGWAY_INLINE void signal_process(const process_info& process, int signal) {
  const auto now = inspect_process(process.pid);
  if (now ? now->start_time == process.start_time : is_own_child(process.pid)) ::kill(process.pid, signal);
}

GANGWAY_INLINE std::vector<process_info> inspect_all_processes() {
  std::vector<process_info> table;
  for (const pid_t pid : all_processes()) {
    if (const auto info = inspect_process(pid)) table.push_back(*info);
  }
  return table;
}

GANGWAY_INLINE std::vector<process_info> with_descendants(const std::vector<pid_t>& roots,
                                                          const std::vector<process_info>& table) {
  const auto is_root = [&](pid_t pid) { return std::find(roots.begin(), roots.end(), pid) != roots.end(); };
  std::vector<process_info> found;
  for (const process_info& each : table) {
    if (is_root(each.pid)) found.push_back(each);
  }
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const process_info& each : table) {
      if (each.parent == found[next].pid && !is_root(each.pid)) found.push_back(each);
    }
  }
  return found;
}

}  // namespace gangway::detail
