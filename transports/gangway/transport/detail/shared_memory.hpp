#pragma once

#include <array>
#include <cstring>
#include <memory>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>

/// Memory that two processes share. It has no name, so it needs no room in /dev/shm and goes when they do.
namespace gangway::detail {

descriptor make_shared_memory(std::size_t size);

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

  void send(int socket, int enclosed);

  /// As `recv`.
  ssize_t receive(int socket) { return ::recvmsg(socket, &message_, MSG_CMSG_CLOEXEC); }

  descriptor take();

 private:
  char byte_ = 0;
  iovec part_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr message_{
      .msg_iov = &part_, .msg_iovlen = 1, .msg_control = control_.data(), .msg_controllen = control_.size()};
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/detail/shared_memory.ipp>
#endif
