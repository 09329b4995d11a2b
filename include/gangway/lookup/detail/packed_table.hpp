#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <sys/mman.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// An array of small numbers, each in the narrowest integer that fits. It starts as zeros, and a page takes memory only
/// once it is written, so reserving too much costs nothing and growing copies nothing.
class packed_table {
 public:
  explicit packed_table(std::uint32_t largest) : width_{largest <= UINT8_MAX ? 1U : largest <= UINT16_MAX ? 2U : 4U} {}

  /// Bytes for each entry.
  std::size_t width() const { return width_; }

  void reserve(std::size_t entries) {
    std::size_t& mapped = pages_.get_deleter().bytes;
    if (entries <= mapped / width_) return;
    if (entries > SIZE_MAX / 8) fail(errc::system, "cannot reserve a table of {} entries", entries);
    const std::size_t bytes = std::max(entries * width_, 2 * mapped);
    void* pages =
        pages_ ? ::mremap(pages_.get(), mapped, bytes, MREMAP_MAYMOVE)
               : ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) fail_system("cannot reserve {} bytes for a table", bytes);
    // Lookups land anywhere, so with small pages most of them would miss the TLB. Only a hint: it may be refused.
    ::madvise(pages, bytes, MADV_HUGEPAGE);
    [[maybe_unused]] const void* moved_from = pages_.release();
    pages_.reset(pages);
    mapped = bytes;
  }

  /// Calls `visitor` with a pointer to the entries, of their true type.
  template <class Visitor>
  void visit(Visitor visitor) {
    if (width_ == 1) return visitor(static_cast<std::uint8_t*>(pages_.get()));
    if (width_ == 2) return visitor(static_cast<std::uint16_t*>(pages_.get()));
    visitor(static_cast<std::uint32_t*>(pages_.get()));
  }

 private:
  struct unmap {
    std::size_t bytes;
    void operator()(void* pages) const { ::munmap(pages, bytes); }
  };

  std::size_t width_;
  std::unique_ptr<void, unmap> pages_{nullptr, unmap{0}};
};

}  // namespace gangway::detail
