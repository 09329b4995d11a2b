#pragma once

#include <array>
#include <cstring>

#include <sys/socket.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// A one-byte message on a Unix socket, which carries a file descriptor (SCM_RIGHTS).
class descriptor_message {
 public:
  descriptor_message() = default;
  descriptor_message(const descriptor_message&) = delete;
  descriptor_message& operator=(const descriptor_message&) = delete;

  void send(int socket, int file) {
    cmsghdr* const header = CMSG_FIRSTHDR(&message_);
    header->cmsg_len = CMSG_LEN(sizeof file);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &file, sizeof file);
    if (::sendmsg(socket, &message_, MSG_NOSIGNAL) < 0 && errno != EPIPE && errno != ECONNRESET) {
      fail_system("cannot pass shared memory to a peer");
    }
  }

  /// Returns what `recv` would.
  ssize_t receive(int socket) { return ::recvmsg(socket, &message_, MSG_CMSG_CLOEXEC); }

  descriptor take() {
    const cmsghdr* const header = CMSG_FIRSTHDR(&message_);
    if (header == nullptr) {
      fail(errc::system, "cannot receive a peer's shared memory: too many open files (raise `ulimit -n`)");
    }
    int file = -1;
    std::memcpy(&file, CMSG_DATA(header), sizeof file);
    return descriptor{file};
  }

 private:
  char byte_ = 0;
  iovec part_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr message_{
      .msg_iov = &part_, .msg_iovlen = 1, .msg_control = control_.data(), .msg_controllen = control_.size()};
};

}  // namespace gangway::detail
