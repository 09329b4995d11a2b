#pragma once

#include <bit>
#include <cstring>

// Inline, so that there is no library to link, and so that a constant length selects its code at compile time.
#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include <gangway/core/detail/copy.hpp>
#include <gangway/core/detail/hash.hpp>

static_assert(XXH_VERSION_NUMBER >= 800, "Gangway needs xxHash 0.8 or later, in which XXH3's results are final");

namespace gangway::detail {

/// Seeding XXH3 with `before` would make each piece wait for the last, which takes a third longer.
inline std::uint64_t hash_piece(const std::byte* piece, std::uint64_t before) {
  return std::rotl(before ^ XXH3_64bits(piece, hash_piece_bytes), 29) * 0x9e3779b97f4a7c15;
}

GANGWAY_INLINE std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

[[gnu::flatten]] GANGWAY_INLINE std::uint64_t hash_pieces(const std::byte* from, std::size_t count,
                                                          std::uint64_t seed) {
  for (; count > 0; --count, from += hash_piece_bytes) seed = hash_piece(from, seed);
  return seed;
}

[[gnu::flatten]] GANGWAY_INLINE std::uint64_t copy_and_hash_pieces(const std::byte* from, std::size_t count,
                                                                   std::byte* to, std::uint64_t seed) {
  constexpr std::size_t pieces_ahead = 12;
  for (; count > 0; --count, from += hash_piece_bytes, to += hash_piece_bytes) {
    const std::size_t ahead = count > pieces_ahead ? pieces_ahead * hash_piece_bytes : 0;
    for (std::size_t line = 0; line < hash_piece_bytes; line += cache_line) {
      __builtin_prefetch(from + ahead + line);
      __builtin_prefetch(to + ahead + line, 1);
      std::memcpy(to + line, from + line, cache_line);
    }
    seed = hash_piece(from, seed);
  }
  return seed;
}

}  // namespace gangway::detail
