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

#include <gangway/core/detail/config.hpp>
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
  descriptor redeem() const;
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

  explicit shared_pages(const page_ticket& ticket);

  /// In whole pages: huge ones, unless they would be mostly empty.
  static std::size_t rounded_up(std::size_t bytes);

  std::byte* data() const { return start_; }
  std::size_t size() const { return size_; }

  /// May move the pages to another address.
  void grow_to(std::size_t bytes);

  /// Asks for a huge page wherever one would start in these bytes. It is quicker to fill, and spares the TLB.
  /// Hosts mostly refuse those to shared memory, except by merging pages that exist. Only a hint, for Linux 6.1 on.
  void prefer_huge_pages(std::size_t first, std::size_t bytes) const;

  void make_read_only(std::size_t bytes) const;

  page_ticket ticket() const;

  /// Voids the tickets. The pages stay, for this process and for those that have them.
  void stop_offering() { file_ = {}; }

 private:
  struct unmap {
    std::size_t bytes;
    void operator()(void* start) const { ::munmap(start, bytes); }
  };

  /// At an address where huge pages fit.
  void map(const descriptor& file, std::size_t bytes);

  descriptor file_;
  std::unique_ptr<void, unmap> addresses_{nullptr, unmap{0}};
  std::byte* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/table/shared_pages.ipp>
#endif
