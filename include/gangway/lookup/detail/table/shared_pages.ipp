#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/lookup/detail/table/shared_pages.hpp>

namespace gangway::detail {

GANGWAY_INLINE descriptor page_ticket::redeem() const {
  const std::string path = fmt::format("/proc/{}/fd/{}", pid, file);
  // In another PID namespace, these numbers name somebody else's file.
  struct stat found{};
  if (::stat(path.c_str(), &found) != 0 || found.st_dev != device || found.st_ino != inode) return {};
  return descriptor{::open(path.c_str(), O_RDWR | O_CLOEXEC)};
}

GANGWAY_INLINE shared_pages::shared_pages(const page_ticket& ticket) {
  const descriptor theirs = ticket.redeem();
  if (!theirs) fail_system("cannot open the table of process {}", ticket.pid);
  map(theirs, ticket.bytes);
}

GANGWAY_INLINE std::size_t shared_pages::rounded_up(std::size_t bytes) {
  const std::size_t unit = bytes >= huge_page / 4 ? huge_page : page;
  return (bytes + unit - 1) / unit * unit;
}

GANGWAY_INLINE void shared_pages::grow_to(std::size_t bytes) {
  if (bytes <= size_) return;
  // Going past this limit would end the process.
  if (rlimit most{}; ::getrlimit(RLIMIT_FSIZE, &most) == 0 && bytes > most.rlim_cur) {
    fail(errc::system, "cannot reserve {} bytes for a table: `ulimit -f` allows {}", bytes, most.rlim_cur);
  }
  if (::ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0) {
    fail_system("cannot reserve {} bytes for a table", bytes);
  }
  map(file_, bytes);
}

GANGWAY_INLINE void shared_pages::prefer_huge_pages(std::size_t first, std::size_t bytes) const {
  constexpr int populate = 22, collapse = 25;  // MADV_POPULATE_READ and MADV_COLLAPSE, which older headers lack.
  std::size_t offset = (first + huge_page - 1) / huge_page * huge_page;
  for (; offset < first + bytes && offset + huge_page <= size_; offset += huge_page) {
    ::madvise(start_ + offset, 1, populate);
    ::madvise(start_ + offset, huge_page, collapse);
  }
}

GANGWAY_INLINE void shared_pages::make_read_only(std::size_t bytes) const {
  if (bytes > 0 && ::mprotect(start_, bytes, PROT_READ) != 0) fail_system("cannot protect a table");
}

GANGWAY_INLINE page_ticket shared_pages::ticket() const {
  struct stat own{};
  if (::fstat(file_.get(), &own) != 0) fail_system("cannot identify a table");
  return {::getpid(), file_.get(), own.st_dev, own.st_ino, size_};
}

GANGWAY_INLINE void shared_pages::map(const descriptor& file, std::size_t bytes) {
  if (bytes == 0) return;
  std::size_t room = bytes + huge_page;
  void* start = ::mmap(nullptr, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fail_system("cannot map a table of {} bytes", bytes);
  std::unique_ptr<void, unmap> addresses{start, unmap{room}};
  std::align(huge_page, bytes, start, room);
  if (::mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.get(), 0) == MAP_FAILED) {
    fail_system("cannot map a table of {} bytes", bytes);
  }
  addresses_ = std::move(addresses);
  start_ = static_cast<std::byte*>(start);
  size_ = bytes;
}

}  // namespace gangway::detail
