#pragma once

#include <array>
#include <cstring>
#include <memory>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>

/// Memory that two processes share. It has no name, so it needs no room in /dev/shm and goes when they do.
namespace gangway::detail {

inline descriptor make_shared_memory(std::size_t size) {
  if (!within_file_limit(size)) fail(errc::system, "shared memory needs `ulimit -f` to allow {} bytes", size);
  auto memory = descriptor::checked(::memfd_create("gangway", MFD_CLOEXEC), "cannot make shared memory");
  if (::ftruncate(memory.get(), static_cast<off_t>(size)) != 0) fail_system("cannot size shared memory");
  return memory;
}

template <class T>
struct unmapper {
  void operator()(T* mapped) const { ::munmap(mapped, sizeof(T)); }
};

template <class T>
using mapping = std::unique_ptr<T, unmapper<T>>;

template <class T>
mapping<T> map_shared(const descriptor& memory) {
  void* const start = ::mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (start == MAP_FAILED) fail_system("cannot map shared memory");
  return mapping<T>{static_cast<T*>(start)};
}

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
