#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace gangway::detail {

inline constexpr std::size_t cache_line = 64;

/// Whether `memcpy` would hit a slow case. glibc copies medium sizes with `rep movsb`, which is twenty times slower on
/// AMD processors if the destination's page offset is a few bytes above the source's. That is typical of a large vector
/// and a mapping.
inline bool slows_memcpy(std::span<const std::byte> from, const std::byte* to) {
  const auto ahead = (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from.data())) % 4096;
  return from.size() > (2 << 10) && from.size() <= (1 << 20) && ahead > 0 && ahead < 32;
}

inline void copy_by_lines(const std::byte* from, std::size_t size, std::byte* to) {
  std::size_t done = 0;
  for (; done + cache_line <= size; done += cache_line) {
    std::memcpy(to + done, from + done, cache_line);
    // Keeps the compiler from turning the loop back into one `memcpy`.
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  std::memcpy(to + done, from + done, size - done);
}

/// Like `memcpy`, but accepts the null pointers of empty spans, and a source equal to the destination. It stays out of
/// line because g++ turns a copy whose size it can bound into `rep movsq`, which is slow to start.
[[gnu::noinline]] inline void copy_bytes(std::span<const std::byte> from, std::byte* to) {
  if (slows_memcpy(from, to)) return copy_by_lines(from.data(), from.size(), to);
  if (!from.empty() && from.data() != to) std::memcpy(to, from.data(), from.size());
}

/// Prefetches a cache line for exclusive access, so that a later write need not wait to invalidate other cores' copies.
inline void prefetch_for_writing(const void* address) {
#if defined(__x86_64__)
  // Without -mprfchw, the builtin prefetches only for reading.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace gangway::detail
