// A patch lists records of one size, each after its 32-bit position. Those that extend the image come last, in order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <gangway/core/detail/copy.hpp>
#include <gangway/elastic/detail/shards/shard_values.hpp>

namespace gangway::detail {

class record_patch {
 public:
  record_patch(std::span<const std::byte> bytes, std::size_t record_bytes)
      : bytes_{bytes}, record_bytes_{record_bytes}, size_{bytes.size() / entry_bytes()} {}

  static void append(shard_image& patch, std::uint32_t position, std::span<const std::byte> record) {
    const auto label = std::as_bytes(std::span{&position, 1});
    patch.insert(patch.end(), label.begin(), label.end());
    patch.insert(patch.end(), record.begin(), record.end());
  }

  /// Calls `visit(position, record)` for each entry, having prefetched the record at that position of `image`.
  template <class Visit>
  void for_each(std::span<const std::byte> image, Visit visit) const {
    constexpr std::size_t ahead = 16;
    for (std::size_t at = 0; at < size_ + ahead; ++at) {
      if (at < size_) prefetch(image, position(at) * record_bytes_);
      if (at >= ahead) visit(position(at - ahead), &bytes_[(at - ahead) * entry_bytes() + sizeof(std::uint32_t)]);
    }
  }

  void apply_to(shard_image& image) const {
    if (size_ > 0) image.resize(std::max(image.size(), (position(size_ - 1) + std::size_t{1}) * record_bytes_));
    for_each(image, [&](std::size_t at, const std::byte* record) {
      std::memcpy(&image[at * record_bytes_], record, record_bytes_);
    });
  }

  /// Makes a patch of the records that `image` has at this patch's positions.
  void gather_from(std::span<const std::byte> image, shard_image& into) const {
    into.resize(bytes_.size());
    std::byte* next = into.data();
    for_each(image, [&](std::uint32_t at, const std::byte* /*record*/) {
      if (at * record_bytes_ >= image.size()) return;
      std::memcpy(next, &at, sizeof at);
      std::memcpy(next + sizeof at, &image[at * record_bytes_], record_bytes_);
      next += entry_bytes();
    });
    into.resize(next - into.data());
  }

 private:
  std::size_t entry_bytes() const { return sizeof(std::uint32_t) + record_bytes_; }

  std::uint32_t position(std::size_t entry) const {
    std::uint32_t found = 0;
    std::memcpy(&found, &bytes_[entry * entry_bytes()], sizeof found);
    return found;
  }

  void prefetch(std::span<const std::byte> image, std::size_t offset) const {
    if (offset >= image.size()) return;
    __builtin_prefetch(&image[offset]);
    __builtin_prefetch(&image[offset + std::min(record_bytes_ - 1, cache_line)]);
  }

  std::span<const std::byte> bytes_;
  std::size_t record_bytes_;
  std::size_t size_;
};

}  // namespace gangway::detail
