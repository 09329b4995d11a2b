#pragma once

#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// Repeats `put`, a `write` or `send` that may be partial, until all the bytes are written.
template <class Put>
bool put_all(int output, std::string_view bytes, deadline until, Put put) {
  while (!bytes.empty()) {
    if (const auto count = put(bytes); count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EAGAIN && errno != EINTR) {
      return false;
    } else if (!wait_for_any({output}, until, POLLOUT)) {
      errno = ETIMEDOUT;
      return false;
    }
  }
  return true;
}

GANGWAY_INLINE descriptor& descriptor::operator=(descriptor other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

GANGWAY_INLINE descriptor::~descriptor() {
  if (number_ >= 0) ::close(number_);
}

GANGWAY_INLINE descriptor descriptor::checked(int result, std::string_view action) {
  if (result < 0) fail_system("{}", action);
  return descriptor{result};
}

GANGWAY_INLINE bool wait_for_any(std::span<pollfd> watched, deadline until) {
  for (;;) {
    const auto left = std::chrono::nanoseconds{until.remaining()}.count();
    const timespec limit{left / 1'000'000'000, left % 1'000'000'000};
    const int ready = ::ppoll(watched.data(), watched.size(), &limit, nullptr);
    if (ready >= 0) return ready > 0;
    if (errno != EINTR) fail_system("cannot wait on a descriptor");
  }
}

GANGWAY_INLINE bool write_all(int file, std::string_view bytes) {
  return put_all(file, bytes, clock::time_point::max(),
                 [file](std::string_view rest) { return ::write(file, rest.data(), rest.size()); });
}

GANGWAY_INLINE bool send_all(int socket, std::string_view bytes, deadline until) {
  return put_all(socket, bytes, until, [socket](std::string_view rest) {
    return ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  });
}

GANGWAY_INLINE void event_fd::clear() const {
  eventfd_t count = 0;
  ::eventfd_read(get(), &count);
}

}  // namespace gangway::detail
