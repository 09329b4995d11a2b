// A fast hash, XXH3, that is the same on every host and in every release. It finds accidents, not forgeries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed = 0);

inline std::uint64_t hash_number(std::uint64_t number, std::uint64_t seed) {
  return hash_bytes(std::as_bytes(std::span{&number, 1}), seed);
}

/// At this size the processor hashes one piece while it waits for the next from memory. Larger pieces take longer.
inline constexpr std::size_t hash_piece_bytes = 128;

/// Hashes `count` pieces, in order. The result can seed a call for the pieces that follow.
std::uint64_t hash_pieces(const std::byte* from, std::size_t count, std::uint64_t seed);

/// Like `hash_pieces`, and copies them in the same pass.
std::uint64_t copy_and_hash_pieces(const std::byte* from, std::size_t count, std::byte* to, std::uint64_t seed);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/hash.ipp>
#endif
