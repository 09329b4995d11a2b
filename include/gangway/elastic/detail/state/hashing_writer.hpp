#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Writes bytes in sequence, and hashes them while they are in the cache. The hash does not depend on how the bytes
/// were divided among the calls. The buffer is overwritten from its start, so that its memory is reused.
class hashing_writer {
 public:
  explicit hashing_writer(std::vector<std::byte>& buffer) : buffer_{buffer} {}

  void put_bytes(const void* from, std::size_t count) {
    if (count >= bulk_bytes) return put_bulk(static_cast<const std::byte*>(from), count);
    if (size_ - hashed_ >= most_unhashed_bytes) hash_whole_pieces();
    if (count > 0) std::memcpy(extend(count), from, count);
  }

  /// Writes bytes that may differ between equal values. The hash leaves them out.
  void put_opaque(const void* from, std::size_t count);

  /// Calls `put(item)` for each item. The hash does not depend on their order.
  template <class Items, class Put>
  void put_unordered(const Items& items, Put put) {
    has_unordered_ = true;
    const std::uint64_t before = take_hash();
    std::uint64_t sum = 0;
    for (const auto& item : items) {
      put(item);
      sum += take_hash();
    }
    continue_hash(before, sum);
  }

  /// Returns the next `count` bytes for the caller to fill. They are valid until the next call.
  std::byte* extend(std::size_t count) {
    if (size_ + count > buffer_.size()) buffer_.resize(size_ + count);
    size_ += count;
    return buffer_.data() + (size_ - count);
  }

  /// Returns the hash of what was written since the last call, and starts a new one.
  std::uint64_t take_hash();

  /// Goes on from the hash `before`, followed by parts whose own hashes add up to `sum`.
  void continue_hash(std::uint64_t before, std::uint64_t sum);

  /// Drops what the buffer still holds beyond the written bytes.
  void truncate() { buffer_.resize(size_); }

  std::size_t size() const { return size_; }
  bool has_unordered() const { return has_unordered_; }

 private:
  static constexpr std::size_t bulk_bytes = 512;
  static constexpr std::size_t most_unhashed_bytes = 8192;

  void put_bulk(const std::byte* from, std::size_t count);
  void hash_whole_pieces();
  void hash_all();

  std::vector<std::byte>& buffer_;
  std::size_t size_ = 0;
  std::size_t hashed_ = 0;  ///< `hash_` covers the bytes before this offset.
  std::uint64_t hash_ = 0;
  bool has_unordered_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/hashing_writer.ipp>
#endif
