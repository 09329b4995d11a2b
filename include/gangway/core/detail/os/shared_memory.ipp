#pragma once

#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>

namespace gangway::detail {

GANGWAY_INLINE descriptor shared_memory_ticket::open() const {
  // In another PID namespace, or once the creator has closed the file, these numbers may name some other file. O_PATH
  // pins whatever they name without opening it, so that it can be identified first.
  const descriptor pinned{::open(fmt::format("/proc/{}/fd/{}", pid, file).c_str(), O_PATH | O_CLOEXEC)};
  struct stat found{};
  if (::fstat(pinned.get(), &found) != 0 || found.st_dev != device || found.st_ino != inode) return {};
  return descriptor{::open(fmt::format("/proc/self/fd/{}", pinned.get()).c_str(), O_RDWR | O_CLOEXEC)};
}

GANGWAY_INLINE shared_memory::shared_memory(const char* name, std::size_t size)
    : file_{descriptor::checked(::memfd_create(name, MFD_CLOEXEC), "cannot create shared memory")} {
  grow_to(size);
}

GANGWAY_INLINE shared_memory::shared_memory(const char* name, std::string_view content) : shared_memory{name} {
  if (!write_all(file_.get(), content))
    fail_system("cannot write {} bytes to the memory file {}", content.size(), name);
}

GANGWAY_INLINE shared_memory::shared_memory(const descriptor& file) { map_all(file); }

GANGWAY_INLINE shared_memory::shared_memory(const shared_memory_ticket& ticket) {
  const descriptor file = ticket.open();
  if (!file) fail_system("cannot open the shared memory of process {}", ticket.pid);
  map_all(file);
}

GANGWAY_INLINE std::size_t shared_memory::rounded_up(std::size_t bytes) {
  const std::size_t unit = bytes >= huge_page / 4 ? huge_page : page;
  return (bytes + unit - 1) / unit * unit;
}

GANGWAY_INLINE void shared_memory::grow_to(std::size_t bytes) {
  if (bytes <= size_) return;
  // Exceeding this limit would kill the process with SIGXFSZ.
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) {
    fail(errc::system, "cannot reserve {} bytes of shared memory: `ulimit -f` allows {}", bytes, limit.rlim_cur);
  }
  if (::ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0) {
    fail_system("cannot reserve {} bytes of shared memory", bytes);
  }
  map(file_, bytes);
}

GANGWAY_INLINE void shared_memory::prefer_huge_pages(std::size_t first, std::size_t bytes) const {
  constexpr int populate = 22, collapse = 25;  // MADV_POPULATE_READ and MADV_COLLAPSE, which older headers lack.
  std::size_t offset = (first + huge_page - 1) / huge_page * huge_page;
  for (; offset < first + bytes && offset + huge_page <= size_; offset += huge_page) {
    ::madvise(start_ + offset, 1, populate);
    ::madvise(start_ + offset, huge_page, collapse);
  }
}

GANGWAY_INLINE void shared_memory::make_read_only(std::size_t bytes) const {
  if (bytes > 0 && ::mprotect(start_, bytes, PROT_READ) != 0) {
    fail_system("cannot write-protect {} bytes of shared memory", bytes);
  }
}

GANGWAY_INLINE std::string shared_memory::path() const {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get());
}

GANGWAY_INLINE shared_memory_ticket shared_memory::ticket() const {
  struct stat own{};
  if (::fstat(file_.get(), &own) != 0) fail_system("cannot stat shared memory");
  return {::getpid(), file_.get(), own.st_dev, own.st_ino};
}

GANGWAY_INLINE void shared_memory::unmapper::operator()(void* start) const { ::munmap(start, bytes); }

GANGWAY_INLINE void shared_memory::map(const descriptor& file, std::size_t bytes) {
  if (bytes == 0) return;
  // Reserve addresses first, with enough padding to align the mapping for huge pages if it can hold one.
  const std::size_t padding = bytes >= huge_page ? huge_page : 0;
  std::size_t room = bytes + padding;
  void* start = ::mmap(nullptr, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fail_system("cannot map {} bytes of shared memory", bytes);
  std::unique_ptr<void, unmapper> addresses{start, unmapper{room}};
  if (padding > 0) std::align(huge_page, bytes, start, room);
  if (::mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.get(), 0) == MAP_FAILED) {
    fail_system("cannot map {} bytes of shared memory", bytes);
  }
  addresses_ = std::move(addresses);
  start_ = static_cast<std::byte*>(start);
  size_ = bytes;
}

GANGWAY_INLINE void shared_memory::map_all(const descriptor& file) {
  struct stat found{};
  if (::fstat(file.get(), &found) != 0) fail_system("cannot stat shared memory");
  map(file, static_cast<std::size_t>(found.st_size));
}

}  // namespace gangway::detail
