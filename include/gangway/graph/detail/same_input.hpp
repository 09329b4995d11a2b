#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// Collective. Members cut files by their size, so a host with another copy would skip or repeat lines unnoticed.
inline void require_same_size(process_group& group, std::uint64_t bytes, std::string_view what) {
  std::array most_and_least{bytes, ~bytes};
  group.allreduce(most_and_least, max);
  if (most_and_least[0] == ~most_and_least[1]) return;
  fail(errc::mismatch, "the workers see different files: {} bytes of {} on one, and {} on another", ~most_and_least[1],
       what, most_and_least[0]);
}

}  // namespace gangway::detail
