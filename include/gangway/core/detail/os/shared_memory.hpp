#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// What another process on this host needs to open a `shared_memory` through /proc. It travels as plain bytes.
struct shared_memory_ticket {
  std::int32_t pid = 0;
  std::int32_t file = -1;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  /// Returns no descriptor if the creator has closed the file, or this process may not look into the creator.
  descriptor open() const;
};

/// Nameless shared memory: a memfd and its mapping. It has no entry in any folder, so it needs no room in /dev/shm, and
/// the kernel frees it when the last process that uses it exits, however that happens. Only this user's processes on
/// this host can open it. Failures throw `errc::system`.
///
/// It starts as zeros, and a page takes memory only once it is touched: reserving too much costs nothing, and growing
/// copies nothing. It counts as a file for `ulimit -f`.
class shared_memory {
 public:
  static constexpr std::size_t huge_page = 2 << 20;
  /// A multiple of every page size that Linux has on x86-64 and AArch64.
  static constexpr std::size_t page = 64 << 10;

  /// No memory and no file.
  shared_memory() = default;

  /// Creates and maps `size` bytes. `name` shows in /proc/PID/maps and /proc/PID/fd.
  explicit shared_memory(const char* name, std::size_t size = 0);

  /// Creates a file that holds `content`, to be read through `path()` or `file()`. It is not mapped.
  shared_memory(const char* name, std::string_view content);

  /// Map all of the memory that another process created.
  explicit shared_memory(const descriptor& file);
  explicit shared_memory(const shared_memory_ticket& ticket);

  /// Rounds up to whole pages: huge ones, unless they would be mostly empty.
  static std::size_t rounded_up(std::size_t bytes);

  /// Null if nothing is mapped.
  std::byte* data() const { return start_; }
  std::size_t size() const { return size_; }

  /// For the creator only. May move the mapping to another address.
  void grow_to(std::size_t bytes);

  /// Asks for a huge page wherever one would start in this range. They fill faster and spare the TLB. Most hosts give
  /// them to shared memory only by collapsing existing pages. This is only a hint, which needs Linux 6.1.
  void prefer_huge_pages(std::size_t first, std::size_t bytes) const;

  /// Write-protects the first `bytes` in this process.
  void make_read_only(std::size_t bytes) const;

  /// Three ways for the creator to share the memory, all valid until `close_file`.
  const descriptor& file() const { return file_; }
  std::string path() const;
  shared_memory_ticket ticket() const;

  /// Stops further processes from opening the memory. Existing mappings stay.
  void close_file() { file_ = {}; }

 private:
  struct unmapper {
    std::size_t bytes;
    void operator()(void* start) const;
  };

  void map(const descriptor& file, std::size_t bytes);
  void map_all(const descriptor& file);

  descriptor file_;
  /// The address range that holds the mapping, including any padding for alignment.
  std::unique_ptr<void, unmapper> addresses_{nullptr, unmapper{0}};
  std::byte* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/shared_memory.ipp>
#endif
