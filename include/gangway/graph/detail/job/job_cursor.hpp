#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/elastic/work_items.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/job/fingerprint.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// A graph job's position in its input files, and what identifies those files. It is part of the committed state, and
/// so of checkpoints.
struct job_cursor {
  work_items items;
  std::uint64_t bytes = 0;
  input_fingerprints inputs;
  bool inputs_validated = false;  ///< Not serialized. This member has been through `validate_inputs`.

  void save(state_writer& out) const;
  void load(state_reader& in);

  bool at_start() const { return items.taken() == 0; }
  std::uint64_t done() const { return items.taken(); }
  std::uint64_t total() const { return items.count(); }

  /// Collective, at the start of each generation. Checks that the input has the same size on all members, and the same
  /// as before. Files are split by size, so otherwise lines would silently be skipped or repeated.
  void begin_generation(process_group& group, std::uint64_t bytes_now, std::size_t item_count, std::string_view what);

  /// Collective, before `begin_generation`, in a job that keeps checkpoints. Returns true if the job has just resumed
  /// from the checkpoint in `folder`, and throws if that was made from other files. Fingerprints are compared only
  /// then, because each host's copy of a file may have its own modification time.
  bool validate_inputs(process_group& group, const dataset& graph, const assignment& parts, std::string_view folder);

  /// Advances by one item for each member, and returns this member's. In the last round some members get none.
  std::optional<std::size_t> take(const process_group& group);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/job_cursor.ipp>
#endif
