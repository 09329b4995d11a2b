#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>

#include <sys/epoll.h>
#include <sys/socket.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// A socket address of any family, as the kernel lays it out. It travels between members in that form.
class socket_address {
 public:
  explicit socket_address(std::string_view packed);
  socket_address(const void* address, std::size_t size) : socket_address{{static_cast<const char*>(address), size}} {}

  static socket_address of(int socket);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  socklen_t size() const { return size_; }
  std::string packed() const { return {reinterpret_cast<const char*>(&storage_), size_}; }

  descriptor open_socket() const;

 private:
  sockaddr_storage storage_{};
  socklen_t size_;
};

/// After a failed call on a non-blocking socket: whether it merely has to be tried again.
inline bool try_later() { return errno == EAGAIN || errno == EINTR; }

/// Why a socket gives no more, from the result of `recv`.
std::string describe_end(ssize_t result);

/// A set of descriptors, which is itself readable when one of them is ready.
class poll_set {
 public:
  int get() const { return epoll_.get(); }

  void add(int socket, std::uint64_t label, std::uint32_t events = EPOLLIN);
  void change(int socket, std::uint64_t label, std::uint32_t events) { edit(EPOLL_CTL_MOD, socket, label, events); }
  /// Closing is not enough while a child between fork and exec holds a copy.
  void remove(int socket) { ::epoll_ctl(get(), EPOLL_CTL_DEL, socket, nullptr); }

  std::span<const epoll_event> ready();

 private:
  void edit(int how, int socket, std::uint64_t label, std::uint32_t events);

  descriptor epoll_ = descriptor::checked(::epoll_create1(EPOLL_CLOEXEC), "cannot make an epoll set");
  std::array<epoll_event, 64> events_{};
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/detail/socket.ipp>
#endif
