#pragma once

#include <algorithm>
#include <atomic>
#include <climits>

#include <fcntl.h>
#include <sys/ioctl.h>

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/launch/detail/foreground/console.hpp>

namespace gangway::detail::console {

inline std::atomic<clock::time_point> waits_until{clock::time_point::max()};
inline std::atomic<bool> has_dropped = false;

/// How much a stream that `poll` calls writable takes without blocking. The stream cannot be made non-blocking, because
/// other processes share it.
inline std::size_t room_in(int file) {
  const int capacity = ::fcntl(file, F_GETPIPE_SZ);
  int unread = 0;
  const bool is_empty_pipe = capacity > 0 && ::ioctl(file, FIONREAD, &unread) == 0 && unread == 0;
  return is_empty_pipe ? capacity : PIPE_BUF;
}

GANGWAY_INLINE void write(std::FILE* stream, std::string_view text) {
  constexpr duration check_interval = std::chrono::milliseconds{100};
  const int file = ::fileno(stream);
  const bool may_block = ::lseek(file, 0, SEEK_CUR) < 0 && (::fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY;
  if (!may_block || text.empty()) return print_now(stream, text);
  while (!text.empty()) {
    const bool may_wait = clock::now() < waits_until.load();
    if (wait_for_any({file}, may_wait ? check_interval : duration::zero(), POLLOUT)) {
      // Whole lines where possible, so that another writer's text does not land inside one.
      auto part = text.substr(0, room_in(file));
      if (const std::size_t lines = part.rfind('\n') + 1; lines > 0 && part.size() < text.size())
        part = part.substr(0, lines);
      print_now(stream, part);
      text.remove_prefix(part.size());
    } else if (!may_wait) {
      has_dropped = true;
      return;
    }
  }
}

GANGWAY_INLINE void stop_waiting_at(clock::time_point when) {
  has_dropped = false;
  waits_until = when;
}

GANGWAY_INLINE bool has_dropped_text() { return has_dropped; }

}  // namespace gangway::detail::console
