#pragma once

#include <cstdint>

#include <gangway/graph/progress.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway {

/// `item_bytes`, `halos` and `halo_bytes` must be the same on all members.
struct cut_options {
  std::uint64_t item_bytes = 1 << 20;  ///< The size of one work item: the part of an edge chunk read at a time.
  progress_callback on_progress;
  lookup_options lookup;
  bool halos = false;  ///< Also count halo nodes and the communication volume.
  /// Each member's memory budget for halos. A smaller budget gives the same answer in more passes over the edges.
  std::uint64_t halo_bytes = 256 << 20;
};

}  // namespace gangway
