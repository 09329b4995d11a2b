#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/core/detail/prefetch.hpp>
#include <gangway/lookup/detail/table/packed_numbers.hpp>
#include <gangway/lookup/detail/table/table_layout.hpp>

namespace gangway::detail {

/// What a lookup asks for.
enum class request_kind : std::uint8_t { partition, shuffled_id };

/// One member's loaded part of the table, in shared memory. Any thread of any member on the host may read it.
class table_slice {
 public:
  /// Called after computing a block's ordinals. That can take seconds per batch, so a server sends heartbeats here.
  using block_callback = std::function<void()>;

  table_slice(shared_memory pages, const table_layout& layout)
      : pages_{std::move(pages)},
        layout_{layout},
        bases_{at<const std::int64_t>(layout.bases_at())},
        block_nodes_{at<const std::uint32_t>(layout.block_nodes_at())},
        has_ordinals_{at<std::uint8_t>(layout.has_ordinals_at())},
        ordinals_{at<std::byte>(layout.ordinals_at())} {
    pages_.make_read_only(layout.has_ordinals_at());
  }

  shared_memory& pages() { return pages_; }
  const table_layout& layout() const { return layout_; }

  /// The partition at each offset, in `layout().owner_width` bytes.
  const std::byte* owners() const { return pages_.data(); }

  [[gnu::always_inline]] void prefetch_shuffled_id(std::size_t offset) const {
    __builtin_prefetch(owners() + offset * layout_.owner_width);
    __builtin_prefetch(ordinals_ + offset * layout_.ordinal_width);
  }

  [[gnu::always_inline]] std::int64_t shuffled_id(std::size_t offset, const block_callback& between_blocks) const {
    const std::size_t block = offset >> layout_.block_bits;
    if (!has_ordinals(block)) [[unlikely]] {
      compute_ordinals(block);
      if (between_blocks) between_blocks();
    }
    return bases_[block * layout_.partitions + owner_at(offset)] + ordinal_at(offset);
  }

  void look_up(request_kind kind, packed_numbers offsets, packed_numbers results, std::size_t count,
               const block_callback& between_blocks) const {
    if (kind == request_kind::partition) {
      return with_width(layout_.owner_width,
                        [&]<class Owner>(Owner) { read_owners(at<const Owner>(0), offsets, results, count); });
    }
    const auto locate = [&](std::size_t i) {
      prefetch_shuffled_id(offsets[i]);
      return offsets[i];
    };
    read_ahead(count, locate,
               [&](std::size_t i, std::size_t offset) { results.set(i, shuffled_id(offset, between_blocks)); });
  }

  std::size_t memory_bytes() const {
    std::size_t bytes = layout_.blocks() * (layout_.partitions * sizeof *bases_ + sizeof *block_nodes_ + 1);
    for (std::size_t block = 0; block < layout_.blocks(); ++block) {
      bytes += block_nodes_[block] * (layout_.owner_width + (has_ordinals(block) ? layout_.ordinal_width : 0));
    }
    return bytes;
  }

 private:
  template <class T>
  T* at(std::size_t byte) const {
    return reinterpret_cast<T*>(pages_.data() + byte);
  }

  /// Static, because the compiler would reload the members of `this` after each byte written.
  template <class Owner>
  static void read_owners(const Owner* owners, packed_numbers offsets, packed_numbers results, std::size_t count) {
    const auto locate = [=](std::size_t i) {
      const Owner* const owner = owners + offsets[i];
      __builtin_prefetch(owner);
      return owner;
    };
    read_ahead(count, locate, [=](std::size_t i, const Owner* owner) { results.set(i, *owner); });
  }

  [[gnu::always_inline]] std::uint32_t owner_at(std::size_t offset) const {
    return with_width(layout_.owner_width, [&]<class T>(T) -> std::uint32_t { return at<const T>(0)[offset]; });
  }

  template <class Ordinal>
  std::atomic_ref<Ordinal> ordinal(std::size_t offset) const {
    return std::atomic_ref{reinterpret_cast<Ordinal*>(ordinals_)[offset]};
  }

  [[gnu::always_inline]] std::uint32_t ordinal_at(std::size_t offset) const {
    return with_width(layout_.ordinal_width,
                      [&]<class T>(T) -> std::uint32_t { return ordinal<T>(offset).load(std::memory_order_relaxed); });
  }

  bool has_ordinals(std::size_t block) const {
    return std::atomic_ref{has_ordinals_[block]}.load(std::memory_order_acquire) != 0;
  }

  /// Lock-free, because a process could die holding a lock. Concurrent calls write the same values.
  [[gnu::noinline]] void compute_ordinals(std::size_t block) const {
    std::vector<std::uint32_t> seen(layout_.partitions);
    const std::size_t begin = block << layout_.block_bits;
    const std::size_t end = begin + block_nodes_[block];
    pages_.prefer_huge_pages(layout_.ordinals_at() + begin * layout_.ordinal_width,
                             (end - begin) * layout_.ordinal_width);
    with_width(layout_.ordinal_width, [&]<class T>(T) {
      for (std::size_t offset = begin; offset < end; ++offset) {
        ordinal<T>(offset).store(static_cast<T>(seen[owner_at(offset)]++), std::memory_order_relaxed);
      }
    });
    std::atomic_ref{has_ordinals_[block]}.store(1, std::memory_order_release);
  }

  shared_memory pages_;
  table_layout layout_;
  const std::int64_t* bases_;  ///< By block, and then partition.
  const std::uint32_t* block_nodes_;
  std::uint8_t* has_ordinals_;
  std::byte* ordinals_;
};

}  // namespace gangway::detail
