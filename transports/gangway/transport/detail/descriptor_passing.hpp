#pragma once

#include <array>
#include <cstring>

#include <sys/socket.h>

#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// One byte on a local socket, which carries a descriptor.
class descriptor_parcel {
 public:
  descriptor_parcel() = default;
  descriptor_parcel(const descriptor_parcel&) = delete;
  descriptor_parcel& operator=(const descriptor_parcel&) = delete;

  void send(int socket, int enclosed) {
    cmsghdr* const header = CMSG_FIRSTHDR(&message_);
    header->cmsg_len = CMSG_LEN(sizeof enclosed);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &enclosed, sizeof enclosed);
    if (::sendmsg(socket, &message_, MSG_NOSIGNAL) < 0 && errno != EPIPE && errno != ECONNRESET) {
      fail_system("cannot pass shared memory to a peer");
    }
  }

  /// As `recv`.
  ssize_t receive(int socket) { return ::recvmsg(socket, &message_, MSG_CMSG_CLOEXEC); }

  descriptor take() {
    const cmsghdr* const header = CMSG_FIRSTHDR(&message_);
    if (header == nullptr) fail(errc::system, "cannot take a peer's shared memory: too many open files");
    int enclosed = -1;
    std::memcpy(&enclosed, CMSG_DATA(header), sizeof enclosed);
    return descriptor{enclosed};
  }

 private:
  char byte_ = 0;
  iovec part_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr message_{
      .msg_iov = &part_, .msg_iovlen = 1, .msg_control = control_.data(), .msg_controllen = control_.size()};
};

}  // namespace gangway::detail
