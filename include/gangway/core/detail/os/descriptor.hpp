#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// Owns a file descriptor.
class descriptor {
 public:
  descriptor() = default;
  explicit descriptor(int number) : number_{number} {}
  descriptor(descriptor&& other) noexcept : number_{other.release()} {}
  descriptor& operator=(descriptor other) noexcept;
  ~descriptor();

  /// Takes the result of a system call that makes a descriptor.
  static descriptor checked(int result, std::string_view action);

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Sleeps until one of them shows its events, hangs up or fails. False if the deadline came first.
bool wait_for_any(std::span<pollfd> watched, deadline until);

template <std::size_t Count>
bool wait_for_any(const int (&descriptors)[Count], deadline until, short events = POLLIN) {
  std::array<pollfd, Count> watched;
  for (std::size_t i = 0; i < Count; ++i) watched[i] = {descriptors[i], events, 0};
  return wait_for_any(watched, until);
}

/// Repeats `put`, a system call that takes some bytes, until all are taken.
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

/// Blocks, even if ssh or the like has left the descriptor non-blocking. False, with `errno` set, if it is refused.
bool write_all(int file, std::string_view bytes);

/// False if the other end has gone or, with `ETIMEDOUT`, has not taken it all by the deadline.
bool send_all(int socket, std::string_view bytes, deadline until);

/// A descriptor that any thread can make readable, to end another's sleep.
class event_fd {
 public:
  int get() const { return event_.get(); }
  void ring() const { ::eventfd_write(get(), 1); }
  void silence() const;

 private:
  descriptor event_ = descriptor::checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an eventfd");
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/descriptor.ipp>
#endif
