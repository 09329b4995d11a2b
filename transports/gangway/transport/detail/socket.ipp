#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/transport/detail/socket.hpp>

namespace gangway::detail {

GANGWAY_INLINE socket_address::socket_address(std::string_view packed) : size_{static_cast<socklen_t>(packed.size())} {
  if (packed.size() < sizeof(sa_family_t) || packed.size() > sizeof storage_) fail(errc::protocol, "not an address");
  std::memcpy(&storage_, packed.data(), packed.size());
}

GANGWAY_INLINE socket_address socket_address::of(int socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  if (::getsockname(socket, reinterpret_cast<sockaddr*>(&storage), &size) != 0) fail_system("cannot name a socket");
  return {&storage, size};
}

GANGWAY_INLINE descriptor socket_address::open_socket() const {
  return descriptor::checked(::socket(storage_.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                             "cannot open a socket");
}

GANGWAY_INLINE std::string describe_end(ssize_t result) {
  if (result == 0 || errno == ECONNRESET) return "its connection closed";
  return fmt::format("its connection failed: {}", std::system_category().message(errno));
}

GANGWAY_INLINE void poll_set::add(int socket, std::uint64_t label, std::uint32_t events) {
  edit(EPOLL_CTL_ADD, socket, label, events);
}

GANGWAY_INLINE std::span<const epoll_event> poll_set::ready() {
  const int count = ::epoll_wait(get(), events_.data(), static_cast<int>(events_.size()), 0);
  return std::span{events_}.first(count < 0 ? 0 : count);
}

GANGWAY_INLINE void poll_set::edit(int how, int socket, std::uint64_t label, std::uint32_t events) {
  epoll_event event{.events = events, .data = {.u64 = label}};
  if (::epoll_ctl(get(), how, socket, &event) != 0) fail_system("cannot watch a socket");
}

}  // namespace gangway::detail
