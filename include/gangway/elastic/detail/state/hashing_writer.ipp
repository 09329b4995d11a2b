#pragma once

#include <utility>

#include <gangway/core/detail/copy.hpp>
#include <gangway/core/detail/hash.hpp>
#include <gangway/elastic/detail/state/hashing_writer.hpp>

namespace gangway::detail {

GANGWAY_INLINE void hashing_writer::put_opaque(const void* from, std::size_t count) {
  hash_all();
  copy_bytes({static_cast<const std::byte*>(from), count}, extend(count));
  hashed_ = size_;
}

GANGWAY_INLINE std::uint64_t hashing_writer::take_hash() {
  hash_all();
  return std::exchange(hash_, 0);
}

GANGWAY_INLINE void hashing_writer::continue_hash(std::uint64_t before, std::uint64_t sum) {
  hash_ = hash_number(sum, before);
}

GANGWAY_INLINE void hashing_writer::put_bulk(const std::byte* from, std::size_t count) {
  const std::size_t head = hash_piece_bytes - (size_ - hashed_) % hash_piece_bytes;
  const std::size_t pieces = (count - head) / hash_piece_bytes;
  const std::size_t tail_start = head + pieces * hash_piece_bytes;
  std::byte* const to = extend(count);
  std::memcpy(to, from, head);
  const std::size_t pieces_before = (size_ - count + head - hashed_) / hash_piece_bytes;
  hash_ = hash_pieces(buffer_.data() + hashed_, pieces_before, hash_);
  hash_ = copy_and_hash_pieces(from + head, pieces, to + head, hash_);
  hashed_ += (pieces_before + pieces) * hash_piece_bytes;
  std::memcpy(to + tail_start, from + tail_start, count - tail_start);
}

GANGWAY_INLINE void hashing_writer::hash_whole_pieces() {
  const std::size_t pieces = (size_ - hashed_) / hash_piece_bytes;
  hash_ = hash_pieces(buffer_.data() + hashed_, pieces, hash_);
  hashed_ += pieces * hash_piece_bytes;
}

GANGWAY_INLINE void hashing_writer::hash_all() {
  hash_whole_pieces();
  if (hashed_ < size_) hash_ = hash_bytes({buffer_.data() + hashed_, size_ - hashed_}, hash_);
  hashed_ = size_;
}

}  // namespace gangway::detail
