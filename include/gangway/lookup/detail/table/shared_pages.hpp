#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// What another process on this host needs to open some `shared_pages`, while their maker offers them.
struct page_ticket {
  std::int32_t pid = 0;
  std::int32_t file = -1;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t bytes = 0;

  /// No descriptor if this process may not look into that one, or cannot see it.
  descriptor redeem() const {
    const std::string path = fmt::format("/proc/{}/fd/{}", pid, file);
    // In another PID namespace, these numbers name somebody else's file.
    struct stat found{};
    if (::stat(path.c_str(), &found) != 0 || found.st_dev != device || found.st_ino != inode) return {};
    return descriptor{::open(path.c_str(), O_RDWR | O_CLOEXEC)};
  }
};

/// Memory that the processes of a host can share. It has no name, so it goes with the last of them, however that ends.
/// It starts as zeros, and a page takes memory only once it is touched: reserving too much costs nothing, and growing
/// copies nothing.
class shared_pages {
 public:
  static constexpr std::size_t huge_page = 2 << 20;
  /// A multiple of every page size that Linux has on x86-64 and AArch64.
  static constexpr std::size_t page = 64 << 10;

  shared_pages() : file_{descriptor::checked(::memfd_create("gangway-table", MFD_CLOEXEC), "cannot make a table")} {}

  explicit shared_pages(const page_ticket& ticket) {
    const descriptor theirs = ticket.redeem();
    if (!theirs) fail_system("cannot open the table of process {}", ticket.pid);
    map(theirs, ticket.bytes);
  }

  /// In whole pages: huge ones, unless they would be mostly empty.
  static std::size_t rounded_up(std::size_t bytes) {
    const std::size_t unit = bytes >= huge_page / 4 ? huge_page : page;
    return (bytes + unit - 1) / unit * unit;
  }

  std::byte* data() const { return start_; }
  std::size_t size() const { return size_; }

  /// May move the pages to another address.
  void grow_to(std::size_t bytes) {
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

  /// Asks for a huge page wherever one would start in these bytes. It is quicker to fill, and spares the TLB.
  /// Hosts mostly refuse those to shared memory, except by merging pages that exist. Only a hint, for Linux 6.1 on.
  void prefer_huge_pages(std::size_t first, std::size_t bytes) const {
    constexpr int populate = 22, collapse = 25;  // MADV_POPULATE_READ and MADV_COLLAPSE, which older headers lack.
    std::size_t offset = (first + huge_page - 1) / huge_page * huge_page;
    for (; offset < first + bytes && offset + huge_page <= size_; offset += huge_page) {
      ::madvise(start_ + offset, 1, populate);
      ::madvise(start_ + offset, huge_page, collapse);
    }
  }

  void make_read_only(std::size_t bytes) const {
    if (bytes > 0 && ::mprotect(start_, bytes, PROT_READ) != 0) fail_system("cannot protect a table");
  }

  page_ticket ticket() const {
    struct stat own{};
    if (::fstat(file_.get(), &own) != 0) fail_system("cannot identify a table");
    return {::getpid(), file_.get(), own.st_dev, own.st_ino, size_};
  }

  /// Voids the tickets. The pages stay, for this process and for those that have them.
  void stop_offering() { file_ = {}; }

 private:
  struct unmap {
    std::size_t bytes;
    void operator()(void* start) const { ::munmap(start, bytes); }
  };

  /// At an address where huge pages fit.
  void map(const descriptor& file, std::size_t bytes) {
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

  descriptor file_;
  std::unique_ptr<void, unmap> addresses_{nullptr, unmap{0}};
  std::byte* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace gangway::detail
