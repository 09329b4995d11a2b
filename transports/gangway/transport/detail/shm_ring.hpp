#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include <gangway/core/detail/copy.hpp>

namespace gangway::detail {

/// A lock-free ring in shared memory, with one writer and one reader: one direction of a stream. It starts as zeros.
///
/// Each write fills one slot, and a single store publishes it, so a writer that dies has written all of it or nothing.
/// A short write is stored in the slot itself, which the reader is already polling. A longer one goes to the bulk area.
struct ring {
  /// Two cache lines, because processors fetch them in pairs.
  static constexpr std::size_t separation = 128;
  static constexpr std::uint32_t slot_count = 64;
  static constexpr std::size_t bulk_size = 256 << 10;
  /// Long writes are split, so that the reader can copy one part while the writer copies the next.
  static constexpr std::size_t max_write_size = 16 << 10;

  struct alignas(separation) slot {
    /// How many slots have been written, counting this one.
    std::atomic<std::uint32_t> number;
    std::uint32_t size;
    std::array<std::byte, 248> bytes;
  };

  alignas(separation) std::atomic<std::uint32_t> slots_read;
  /// Set by each end before it sleeps. The other end clears the flag, and must then send a wake-up byte.
  alignas(separation) std::atomic<bool> reader_asleep;
  alignas(separation) std::atomic<bool> writer_asleep;
  std::array<slot, slot_count> slots;
  alignas(4096) std::array<std::byte, bulk_size> bulk;

  /// Where a write of `size` bytes starts, if the last one ended at `position`: aligned to a cache line, and never
  /// wrapping.
  static std::uint64_t write_position(std::uint64_t position, std::size_t size) {
    position = (position + 63) / 64 * 64;
    return position % bulk_size + size <= bulk_size ? position : (position / bulk_size + 1) * bulk_size;
  }
};
static_assert(std::atomic<std::uint32_t>::is_always_lock_free && std::atomic<bool>::is_always_lock_free);

class ring_writer {
 public:
  explicit ring_writer(ring& shared) : ring_{&shared} {}

  /// Writes as much of `head` and `body` as one slot takes, and advances both past it. Returns false if there is no
  /// room.
  bool write(std::span<const std::byte>& head, std::span<const std::byte>& body) {
    const std::size_t size = std::min(head.size() + body.size(), ring::max_write_size);
    if (!has_room(size)) return false;
    ring::slot& slot = ring_->slots[written_ % ring::slot_count];
    bulk_before_[written_ % ring::slot_count] = bulk_written_;
    if (size > slot.bytes.size()) {
      const std::uint64_t start = ring::write_position(bulk_written_, size);
      gather(head, body, &ring_->bulk[start % ring::bulk_size], size);
      bulk_written_ = start + size;
    } else {
      // Write the cache line that the reader polls last and all at once, because every poll takes it away from this
      // core.
      const std::size_t watched = std::min(size, cache_line - offsetof(ring::slot, bytes));
      auto first_head = take(head, watched);
      auto first_body = take(body, watched - first_head.size());
      gather(head, body, &slot.bytes[watched], size - watched);
      gather(first_head, first_body, slot.bytes.data(), watched);
    }
    slot.size = static_cast<std::uint32_t>(size);
    slot.number.store(++written_, std::memory_order_release);
    return true;
  }

  /// The reader's position has its own cache line, which is fetched only when the ring seems full.
  bool has_room(std::size_t size = ring::max_write_size) {
    if (fits(size)) return true;
    known_read_ = ring_->slots_read.load();
    return fits(size);
  }

 private:
  static void gather(std::span<const std::byte>& head, std::span<const std::byte>& body, std::byte* into,
                     std::size_t size) {
    const auto of_head = take(head, size);
    copy_bytes(of_head, into);
    copy_bytes(take(body, size - of_head.size()), into + of_head.size());
  }

  static std::span<const std::byte> take(std::span<const std::byte>& from, std::size_t most) {
    const auto taken = from.first(std::min(from.size(), most));
    from = from.subspan(taken.size());
    return taken;
  }

  bool fits(std::size_t size) const {
    if (written_ == known_read_) return true;
    if (written_ - known_read_ == ring::slot_count) return false;
    const std::uint64_t oldest_in_use = bulk_before_[known_read_ % ring::slot_count];
    return ring::write_position(bulk_written_, size) + size - oldest_in_use <= ring::bulk_size;
  }

  ring* ring_;
  std::uint32_t written_ = 0;
  std::uint32_t known_read_ = 0;
  std::uint64_t bulk_written_ = 0;
  std::array<std::uint64_t, ring::slot_count> bulk_before_{};
};

class ring_reader {
 public:
  explicit ring_reader(ring& shared) : ring_{&shared} {}

  bool has_bytes() const { return ring_->slots[read_ % ring::slot_count].number.load() == read_ + 1; }

  /// Passes the next slot's bytes to `consume` in place, and then frees them. Returns false if there are none.
  template <class Consume>
  bool read(Consume&& consume) {
    if (!has_bytes()) return false;
    const ring::slot& slot = ring_->slots[read_ % ring::slot_count];
    const std::size_t size = std::min<std::size_t>(slot.size, ring::max_write_size);
    const std::byte* from = slot.bytes.data();
    if (size > slot.bytes.size()) {
      const std::uint64_t start = ring::write_position(bulk_read_, size);
      from = &ring_->bulk[start % ring::bulk_size];
      bulk_read_ = start + size;
    }
    // Prefetch the following cache lines while the first is being parsed.
    for (std::size_t line = 56; line < std::min<std::size_t>(size, 1024); line += 64) __builtin_prefetch(from + line);
    consume(std::span{from, size});
    ring_->slots_read.store(++read_, std::memory_order_release);
    return true;
  }

 private:
  ring* ring_;
  std::uint32_t read_ = 0;
  std::uint64_t bulk_read_ = 0;
};

}  // namespace gangway::detail
