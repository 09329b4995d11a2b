#pragma once

#include <cstdint>

namespace gangway::detail {

inline constexpr std::uint32_t max_partitions = 1 << 20;

}  // namespace gangway::detail
