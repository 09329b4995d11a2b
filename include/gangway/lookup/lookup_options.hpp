#pragma once

#include <cstddef>

#include <gangway/lookup/simd.hpp>

namespace gangway {
namespace detail {

/// Every member sizes its receive buffers for this many IDs.
inline constexpr std::size_t max_ids_per_round = 1 << 17;

}  // namespace detail

/// The settings of a `lookup_service`.
struct lookup_options {
  /// The most IDs that a thread sends at a time, which bounds the memory of a call. From 1 to this default.
  std::size_t ids_per_round = detail::max_ids_per_round;
  simd kernel = best_simd();
  /// Each host loads the whole table, so that no lookup leaves the host. Must be the same on all members.
  bool replicate = false;
  /// Whether the members on a host read each other's tables in shared memory. If false on any, they use messages.
  bool share_on_host = true;
  /// How many threads work on a large batch, including the caller. 0 divides the usable cores among the host's members,
  /// up to 16 each.
  std::size_t threads = 0;
};

}  // namespace gangway
