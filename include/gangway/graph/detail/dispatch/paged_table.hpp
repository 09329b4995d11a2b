#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include <gangway/graph/detail/dispatch/large_buffer.hpp>

namespace gangway::detail {

/// A table of integers below 2^63, of which one window is in memory at a time. If the table fits it is loaded once.
/// Otherwise each batch of lookups sweeps through all windows, so the disk is read in order, and batches should be
/// large.
template <class Entry>
class paged_table {
 public:
  /// Fills a window that begins with entry `first`.
  using loader = std::function<void(std::uint64_t first, std::span<Entry>)>;

  paged_table(std::uint64_t size, std::uint64_t memory_bytes, loader load)
      : size_{size}, window_size_{std::max<std::uint64_t>(1, memory_bytes / sizeof(Entry))}, load_{std::move(load)} {}

  bool fits() const { return size_ <= window_size_; }

  /// Replaces each index by its entry.
  void look_up(std::span<std::uint64_t> values) {
    if (values.empty()) return;
    if (!fits()) return sweep(values);
    const Entry* entries = load_window(0).data();
    for (std::uint64_t& value : values) value = entries[value];
  }

 private:
  void sweep(std::span<std::uint64_t> values) {
    // The mark puts an entry outside every window, so that it is not taken for an index.
    constexpr std::uint64_t replaced = std::uint64_t{1} << 63;
    const std::uint64_t windows = (size_ - 1) / window_size_ + 1;
    const std::uint64_t start = loaded_ == none ? 0 : loaded_;
    for (std::uint64_t step = 0; step < windows; ++step) {
      const auto entries = load_window((start + step) % windows);
      const std::uint64_t first = loaded_ * window_size_;
      for (std::uint64_t& value : values) {
        if (value - first < entries.size()) value = entries[value - first] | replaced;
      }
    }
    for (std::uint64_t& value : values) value &= ~replaced;
  }

  std::span<const Entry> load_window(std::uint64_t number) {
    const std::uint64_t first = number * window_size_;
    const auto entries = window_.first(std::min(size_, window_size_)).first(std::min(window_size_, size_ - first));
    if (loaded_ != number) {
      loaded_ = none;
      load_(first, entries);
      loaded_ = number;
    }
    return entries;
  }

  static constexpr std::uint64_t none = UINT64_MAX;

  std::uint64_t size_;
  std::uint64_t window_size_;
  loader load_;
  large_buffer<Entry> window_;
  std::uint64_t loaded_ = none;
};

}  // namespace gangway::detail
