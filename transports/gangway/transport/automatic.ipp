#pragma once

#include <gangway/transport/automatic.hpp>

namespace gangway::transport {

GANGWAY_INLINE automatic::automatic(const membership& self)
    : locality_{detail::locality(self)}, near_{self}, far_{self} {
  either_.add(near_.descriptor(), 0);
  either_.add(far_.descriptor(), 0);
}

GANGWAY_INLINE std::string automatic::address() const {
  return detail::wire_writer{}.put(locality_).put(near_.address()).put(far_.address()).bytes();
}

GANGWAY_INLINE void automatic::connect(int peer, const std::string& address) {
  detail::wire_reader parts{address};
  const bool is_near = parts.take_text() == locality_;
  const std::string near_address{parts.take_text()};
  is_near ? near_.connect(peer, near_address) : far_.connect(peer, std::string{parts.take_text()});
}

GANGWAY_INLINE std::size_t automatic::send(int peer, std::span<const std::byte> head, std::span<const std::byte> body) {
  return near_.reaches(peer) ? near_.send(peer, head, body) : far_.send(peer, head, body);
}

GANGWAY_INLINE bool automatic::progress(inbox& sink) {
  const bool moved = near_.progress(sink);
  return far_.progress(sink) || moved;
}

GANGWAY_INLINE bool automatic::arm() {
  const bool far_is_quiet = far_.arm();
  return near_.arm() && far_is_quiet;
}

}  // namespace gangway::transport
