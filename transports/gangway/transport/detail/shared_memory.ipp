#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/transport/detail/shared_memory.hpp>

namespace gangway::detail {

GANGWAY_INLINE descriptor make_shared_memory(std::size_t size) {
  if (!within_file_limit(size)) fail(errc::system, "shared memory needs `ulimit -f` to allow {} bytes", size);
  auto memory = descriptor::checked(::memfd_create("gangway", MFD_CLOEXEC), "cannot make shared memory");
  if (::ftruncate(memory.get(), static_cast<off_t>(size)) != 0) fail_system("cannot size shared memory");
  return memory;
}

GANGWAY_INLINE void descriptor_parcel::send(int socket, int enclosed) {
  cmsghdr* const header = CMSG_FIRSTHDR(&message_);
  header->cmsg_len = CMSG_LEN(sizeof enclosed);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &enclosed, sizeof enclosed);
  if (::sendmsg(socket, &message_, MSG_NOSIGNAL) < 0 && errno != EPIPE && errno != ECONNRESET) {
    fail_system("cannot pass shared memory to a peer");
  }
}

GANGWAY_INLINE descriptor descriptor_parcel::take() {
  const cmsghdr* const header = CMSG_FIRSTHDR(&message_);
  if (header == nullptr) fail(errc::system, "cannot take a peer's shared memory: too many open files");
  int enclosed = -1;
  std::memcpy(&enclosed, CMSG_DATA(header), sizeof enclosed);
  return descriptor{enclosed};
}

}  // namespace gangway::detail
