#pragma once

#include <chrono>

#include <sys/syscall.h>
#include <unistd.h>

#include <gangway/core/detail/os/descriptor.hpp>

namespace support {

/// Whether a process, ours or not, has ended by the deadline. A zombie has.
inline bool ends(pid_t pid, gangway::deadline until = std::chrono::seconds{30}) {
  const gangway::detail::descriptor process{static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))};
  return process ? gangway::detail::wait_for_any({process.get()}, until) : errno == ESRCH || errno == EINVAL;
}

}  // namespace support
