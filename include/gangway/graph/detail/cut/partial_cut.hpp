// The committed state of a cut. Checkpoints store these fields in this order, so the layout must not change.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/graph/detail/job/job_cursor.hpp>

namespace gangway::detail {

class key_window;

/// The progress of the halo count. Only the sums are serialized, so a commit's size does not grow with the graph.
struct partial_halos {
  std::uint64_t next_key = 0;  ///< All smaller keys are included in `sums`.
  bool dense = false;
  bool undirected = false;
  std::vector<std::int64_t> sums;  ///< The halo nodes of each partition, then the volume, then the sample's volume.

  /// Not serialized. A member keeps both across a regrouping, so that only the items of a lost member are read again.
  std::shared_ptr<key_window> window;
  std::vector<std::uint64_t> items_in_window;  ///< A bit for each item whose keys are in this member's window.

  void save(state_writer& out) const;
  void load(state_reader& in);
};

struct partial_cut {
  job_cursor cursor;
  std::vector<std::int64_t> counts;  ///< See `cut_counters`.
  partial_halos halos;

  void save(state_writer& out) const;
  void load(state_reader& in);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/partial_cut.ipp>
#endif
