#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace gangway::detail {

inline constexpr std::size_t cache_line = 64;

/// glibc copies middling sizes with `rep movsb`, which takes AMD's processors twenty times as long if the destination
/// lies a few bytes further into its page than the source. A large vector and a mapping are just so far apart.
inline bool slows_memcpy(std::span<const std::byte> from, const std::byte* to) {
  const auto ahead = (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from.data())) % 4096;
  return from.size() > (2 << 10) && from.size() <= (1 << 20) && ahead > 0 && ahead < 32;
}

inline void copy_by_lines(const std::byte* from, std::size_t size, std::byte* to) {
  std::size_t done = 0;
  for (; done + cache_line <= size; done += cache_line) {
    std::memcpy(to + done, from + done, cache_line);
    // Keeps the compiler from making one `memcpy` of the loop.
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  std::memcpy(to + done, from + done, size - done);
}

/// Unlike `memcpy`, takes the null pointers of empty spans, and a source that is already in place. It stays out of
/// line, because g++ turns a copy whose size it can bound into `rep movsq`, which is slow to start.
[[gnu::noinline]] inline void copy_bytes(std::span<const std::byte> from, std::byte* to) {
  if (slows_memcpy(from, to)) return copy_by_lines(from.data(), from.size(), to);
  if (!from.empty() && from.data() != to) std::memcpy(to, from.data(), from.size());
}

/// Starts to take a cache line away from the cores that have read it, so that a later write need not wait for that.
inline void prefetch_for_writing(const void* address) {
#if defined(__x86_64__)
  // Without a compiler flag, the builtin asks only to read.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace gangway::detail
