#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>

#include <sys/epoll.h>
#include <sys/socket.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// A socket address of any family, in the kernel's layout. It travels between members in that form.
class socket_address {
 public:
  explicit socket_address(std::string_view packed) : size_{static_cast<socklen_t>(packed.size())} {
    if (packed.size() < sizeof(sa_family_t) || packed.size() > sizeof storage_) {
      fail(errc::protocol, "invalid socket address of {} bytes: do all members use the same transport?", packed.size());
    }
    std::memcpy(&storage_, packed.data(), packed.size());
  }
  socket_address(const void* address, std::size_t size) : socket_address{{static_cast<const char*>(address), size}} {}

  static socket_address of(int socket) {
    sockaddr_storage storage{};
    socklen_t size = sizeof storage;
    if (::getsockname(socket, reinterpret_cast<sockaddr*>(&storage), &size) != 0) {
      fail_system("cannot get the local address of a socket");
    }
    return {&storage, size};
  }

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  socklen_t size() const { return size_; }
  std::string packed() const { return {reinterpret_cast<const char*>(&storage_), size_}; }

  descriptor open_socket() const {
    return descriptor::checked(::socket(storage_.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                               "cannot open a socket");
  }

  descriptor listen(std::string_view shown_as) const {
    descriptor socket = open_socket();
    if (::bind(socket.get(), get(), size_) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
      fail_system("cannot listen on {}", shown_as);
    }
    return socket;
  }

 private:
  sockaddr_storage storage_{};
  socklen_t size_;
};

/// After a failed call on a non-blocking socket, returns whether it only has to be retried.
inline bool would_block() { return errno == EAGAIN || errno == EINTR; }

/// Describes why a connection ended, from the result of `recv`.
inline std::string describe_end(ssize_t result) {
  if (result == 0 || errno == ECONNRESET) return "its connection closed";
  return fmt::format("its connection failed: {}", std::system_category().message(errno));
}

/// An epoll set, whose own descriptor is readable when one of its members is ready.
class poll_set {
 public:
  int get() const { return epoll_.get(); }

  void add(int socket, std::uint64_t label, std::uint32_t events = EPOLLIN) {
    edit(EPOLL_CTL_ADD, socket, label, events);
  }
  void change(int socket, std::uint64_t label, std::uint32_t events) { edit(EPOLL_CTL_MOD, socket, label, events); }
  /// Closing a socket does not remove it while a child between fork and exec holds a copy.
  void remove(int socket) { ::epoll_ctl(get(), EPOLL_CTL_DEL, socket, nullptr); }

  std::span<const epoll_event> ready() {
    const int count = ::epoll_wait(get(), events_.data(), static_cast<int>(events_.size()), 0);
    return std::span{events_}.first(count < 0 ? 0 : count);
  }

 private:
  void edit(int how, int socket, std::uint64_t label, std::uint32_t events) {
    epoll_event event{.events = events, .data = {.u64 = label}};
    if (::epoll_ctl(get(), how, socket, &event) != 0) fail_system("cannot register socket {} with epoll", socket);
  }

  descriptor epoll_ = descriptor::checked(::epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll set");
  std::array<epoll_event, 64> events_{};
};

}  // namespace gangway::detail
