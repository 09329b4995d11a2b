#pragma once

#include <gangway/launch/detail/pulse.hpp>

namespace gangway::detail::pulse {

GANGWAY_INLINE duration interval(const group_options& options) {
  return std::clamp<duration>(options.heartbeat_timeout / beats_a_timeout, std::chrono::milliseconds{1},
                              std::chrono::hours{1});
}

GANGWAY_INLINE void start(const group_options& options) {
  ::fcntl(line, F_SETFD, FD_CLOEXEC);
  background_thread([pause = interval(options)] {
    for (;; std::this_thread::sleep_for(pause)) tell({"\0", 1});
  }).detach();
}

GANGWAY_INLINE void monitor::read() {
  std::array<char, 4096> block{};
  for (ssize_t count = 0; (count = ::recv(end_.get(), block.data(), block.size(), MSG_DONTWAIT)) > 0;) {
    std::remove_copy(block.begin(), block.begin() + count, std::back_inserter(complaint_), '\0');
    started_ = true;
    missed_ = 0;
  }
}

GANGWAY_INLINE bool monitor::frozen() {
  ++missed_;
  read();
  return missed_ >= beats_a_timeout && (started_ || first_beat_by_.passed());
}

}  // namespace gangway::detail::pulse
