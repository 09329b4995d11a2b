// What /proc says about the processes of this machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

struct process_info {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t group = 0;
  char state = 0;                ///< As in `ps`: `T` if a signal has stopped it, and `t` if a debugger has.
  std::uint64_t start_time = 0;  ///< Tells the process from a later one with the same ID.
  std::uint64_t ignored_signals = 0;
  std::uint64_t caught_signals = 0;
  duration cpu_time{};  ///< With that of the children that it has reaped.
  std::uint64_t resident_bytes = 0;

  bool ignores(int signal) const { return (ignored_signals >> (signal - 1) & 1) != 0; }
  bool catches(int signal) const { return (caught_signals >> (signal - 1) & 1) != 0; }
};

/// The IDs of all processes.
std::vector<pid_t> all_processes();

/// Whether it is a child of this process, running or not yet reaped. Until then, its ID cannot be reused.
bool is_own_child(pid_t pid);

std::vector<pid_t> own_children();

/// The start of a file in the process's folder, such as `status`. Empty if the process is gone, or if /proc is that of
/// another PID namespace, where the ID means another process.
std::string read_process_file(pid_t pid, std::string_view name);

/// Nothing if the process is gone.
std::optional<process_info> inspect_process(pid_t pid);

/// Does nothing if the process has ended since it was inspected, as another may have its ID by now.
void signal_process(const process_info& process, int signal);

/// Inspects every process, which takes some microseconds for each.
std::vector<process_info> inspect_all_processes();

/// The `roots` and all their descendants in `table`. A parent comes before its children.
std::vector<process_info> with_descendants(const std::vector<pid_t>& roots, const std::vector<process_info>& table);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/process_table.ipp>
#endif
