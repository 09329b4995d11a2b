#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <gangway/lookup/detail/prefetch.hpp>
#include <gangway/lookup/detail/table/packed_numbers.hpp>
#include <gangway/lookup/detail/table/shared_pages.hpp>
#include <gangway/lookup/detail/table/table_layout.hpp>

namespace gangway::detail {

enum class question : std::uint8_t { partition, shuffled_id };

/// A slice that has been loaded, by this member or another on its host. Any thread of any of them may read it.
class table_slice {
 public:
  /// Told each time that a block has been given its places, of which one batch may need seconds' worth.
  using pause = std::function<void()>;

  table_slice(shared_pages pages, const table_layout& layout)
      : pages_{std::move(pages)},
        layout_{layout},
        firsts_{at<const std::int64_t>(layout.firsts_at())},
        block_nodes_{at<const std::uint32_t>(layout.block_nodes_at())},
        has_places_{at<std::uint8_t>(layout.has_places_at())},
        places_{at<std::byte>(layout.places_at())} {
    pages_.make_read_only(layout.has_places_at());
  }

  shared_pages& pages() { return pages_; }
  const table_layout& layout() const { return layout_; }

  /// The partition at each offset, in `layout().owner_width` bytes.
  const std::byte* owners() const { return pages_.data(); }

  [[gnu::always_inline]] void prefetch_shuffled_id(std::size_t offset) const {
    __builtin_prefetch(owners() + offset * layout_.owner_width);
    __builtin_prefetch(places_ + offset * layout_.place_width);
  }

  [[gnu::always_inline]] std::int64_t shuffled_id(std::size_t offset, const pause& between_blocks) const {
    const std::size_t block = offset >> layout_.block_bits;
    if (!has_places(block)) [[unlikely]] {
      find_places(block);
      if (between_blocks) between_blocks();
    }
    return firsts_[block * layout_.partitions + owner_at(offset)] + place_at(offset);
  }

  void answer(question asked, packed_numbers offsets, packed_numbers answers, std::size_t count,
              const pause& between_blocks) const {
    if (asked == question::partition) {
      return with_width(layout_.owner_width,
                        [&]<class Owner>(Owner) { read_owners(at<const Owner>(0), offsets, answers, count); });
    }
    const auto locate = [&](std::size_t i) {
      prefetch_shuffled_id(offsets[i]);
      return offsets[i];
    };
    read_ahead(count, locate,
               [&](std::size_t i, std::size_t offset) { answers.set(i, shuffled_id(offset, between_blocks)); });
  }

  std::size_t memory_bytes() const {
    std::size_t bytes = layout_.blocks() * (layout_.partitions * sizeof *firsts_ + sizeof *block_nodes_ + 1);
    for (std::size_t block = 0; block < layout_.blocks(); ++block) {
      bytes += block_nodes_[block] * (layout_.owner_width + (has_places(block) ? layout_.place_width : 0));
    }
    return bytes;
  }

 private:
  template <class T>
  T* at(std::size_t byte) const {
    return reinterpret_cast<T*>(pages_.data() + byte);
  }

  /// Takes no `this`, whose members the compiler would read again after each byte written.
  template <class Owner>
  static void read_owners(const Owner* owners, packed_numbers offsets, packed_numbers answers, std::size_t count) {
    const auto locate = [=](std::size_t i) {
      const Owner* const owner = owners + offsets[i];
      __builtin_prefetch(owner);
      return owner;
    };
    read_ahead(count, locate, [=](std::size_t i, const Owner* owner) { answers.set(i, *owner); });
  }

  [[gnu::always_inline]] std::uint32_t owner_at(std::size_t offset) const {
    return with_width(layout_.owner_width, [&]<class T>(T) -> std::uint32_t { return at<const T>(0)[offset]; });
  }

  template <class Place>
  std::atomic_ref<Place> place(std::size_t offset) const {
    return std::atomic_ref{reinterpret_cast<Place*>(places_)[offset]};
  }

  [[gnu::always_inline]] std::uint32_t place_at(std::size_t offset) const {
    return with_width(layout_.place_width,
                      [&]<class T>(T) -> std::uint32_t { return place<T>(offset).load(std::memory_order_relaxed); });
  }

  bool has_places(std::size_t block) const {
    return std::atomic_ref{has_places_[block]}.load(std::memory_order_acquire) != 0;
  }

  /// Takes no lock, which a process could die holding. Two that do this at once write the same numbers.
  [[gnu::noinline]] void find_places(std::size_t block) const {
    std::vector<std::uint32_t> seen(layout_.partitions);
    const std::size_t begin = block << layout_.block_bits;
    const std::size_t end = begin + block_nodes_[block];
    pages_.prefer_huge_pages(layout_.places_at() + begin * layout_.place_width, (end - begin) * layout_.place_width);
    with_width(layout_.place_width, [&]<class T>(T) {
      for (std::size_t offset = begin; offset < end; ++offset) {
        place<T>(offset).store(static_cast<T>(seen[owner_at(offset)]++), std::memory_order_relaxed);
      }
    });
    std::atomic_ref{has_places_[block]}.store(1, std::memory_order_release);
  }

  shared_pages pages_;
  table_layout layout_;
  const std::int64_t* firsts_;  ///< By block, and then partition.
  const std::uint32_t* block_nodes_;
  std::uint8_t* has_places_;
  std::byte* places_;
};

}  // namespace gangway::detail
