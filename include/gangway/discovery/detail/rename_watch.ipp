#pragma once

#include <array>
#include <cstring>

#include <sys/inotify.h>
#include <unistd.h>

#include <gangway/discovery/detail/rename_watch.hpp>

namespace gangway::detail {

GANGWAY_INLINE void rename_watch::begin_read() {
  const std::lock_guard lock{mutex_};
  if (!events_) {
    events_ = descriptor{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    const auto folder = file_.has_parent_path() ? file_.parent_path() : ".";
    ::inotify_add_watch(events_.get(), folder.c_str(), IN_MOVED_TO | IN_CREATE | IN_MODIFY);
  }
  take_events();
  read_a_renamed_file_ = std::exchange(last_event_was_rename_, false);
}

GANGWAY_INLINE void rename_watch::end_read() {
  const std::lock_guard lock{mutex_};
  if (take_events()) read_a_renamed_file_ = false;
}

GANGWAY_INLINE bool rename_watch::read_a_renamed_file() const {
  const std::lock_guard lock{mutex_};
  return read_a_renamed_file_;
}

GANGWAY_INLINE bool rename_watch::take_events() {
  constexpr int max_blocks = 256;  // More than the kernel queues, so that a busy folder cannot keep us here.
  bool has_any = false;
  std::array<char, 4096> block{};
  for (int blocks = 0; blocks < max_blocks; ++blocks) {
    const auto size = ::read(events_.get(), block.data(), block.size());
    if (size <= 0) return has_any;
    for (const char* next = block.data(); next < block.data() + size;) {
      inotify_event event;
      std::memcpy(&event, next, sizeof event);
      const char* name = next + sizeof event;
      next = name + event.len;
      if (event.len > 0 && file_.filename() != name) continue;  // One without a name says that events were lost.
      has_any = true;
      last_event_was_rename_ = (event.mask & IN_MOVED_TO) != 0;
    }
  }
  last_event_was_rename_ = false;
  return true;
}

}  // namespace gangway::detail
