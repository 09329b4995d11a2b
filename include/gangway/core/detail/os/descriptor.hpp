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

  /// Takes the result of a system call that returns a descriptor, and throws with `action` if it is negative.
  static descriptor checked(int result, std::string_view action);

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// `poll` with a deadline: waits until a descriptor is ready, hangs up or fails. Returns false on timeout.
bool wait_for_any(std::span<pollfd> watched, deadline until);

template <std::size_t Count>
bool wait_for_any(const int (&descriptors)[Count], deadline until, short events = POLLIN) {
  std::array<pollfd, Count> watched;
  for (std::size_t i = 0; i < Count; ++i) watched[i] = {descriptors[i], events, 0};
  return wait_for_any(watched, until);
}

/// Blocks, even if ssh or the like has left the descriptor non-blocking. Returns false, with `errno` set, on failure.
bool write_all(int file, std::string_view bytes);

/// Returns false if the peer has closed or, with `errno` set to `ETIMEDOUT`, if the deadline passes.
bool send_all(int socket, std::string_view bytes, deadline until);

/// An eventfd, with which any thread can wake another from `poll`. It stays readable from `notify` until `clear`.
class event_fd {
 public:
  int get() const { return event_.get(); }
  void notify() const { ::eventfd_write(get(), 1); }
  void clear() const;

 private:
  descriptor event_ = descriptor::checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make an eventfd");
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/descriptor.ipp>
#endif
