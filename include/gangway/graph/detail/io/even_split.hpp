#pragma once

#include <algorithm>
#include <cstdint>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// Part `index` of a range that is split into `count` consecutive parts of nearly equal size. The default is the whole.
struct even_split {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  std::uint64_t begin_in(std::uint64_t total) const { return index * (total / count) + std::min(index, total % count); }
  std::uint64_t end_in(std::uint64_t total) const { return even_split{index + 1, count}.begin_in(total); }
};

/// The number of splits of at most `max_size` that cover `total`. It is at least 1, so that an empty file is read too.
inline std::uint64_t count_splits(std::uint64_t total, std::uint64_t max_size) {
  if (max_size == 0) fail(errc::invalid_argument, "the size of a work item cannot be 0 bytes");
  return total == 0 ? 1 : (total - 1) / max_size + 1;
}

}  // namespace gangway::detail
