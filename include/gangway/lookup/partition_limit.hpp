#pragma once

#include <cstdint>

namespace gangway {

/// The most partitions that a graph may have.
inline constexpr std::uint32_t max_partitions = 1 << 20;

}  // namespace gangway
