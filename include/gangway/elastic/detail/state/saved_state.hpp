#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gangway::detail {

/// One commit, serialized.
struct saved_state {
  std::uint64_t number = 0;   ///< How many commits the job has made since it first began.
  std::uint32_t version = 0;  ///< `checkpoint_options::version` when it was saved.
  std::vector<std::byte> bytes;
};

}  // namespace gangway::detail
