#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/elastic/work_items.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/job/fingerprint.hpp>
#include <gangway/graph/detail/job/input_watch.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// A graph job's position in its input files, and what identifies those files. It is part of the committed state, and
/// so of checkpoints.
///
/// A generation calls `watch_inputs` before it reads anything, `validate_inputs` if it may come from a checkpoint,
/// `begin_generation`, `watch.check_if_due` in each round, and `check_inputs` before it gives a result.
struct job_cursor {
  work_items items;
  std::uint64_t bytes = 0;
  input_fingerprints inputs;

  // Not serialized. A member keeps these across a regrouping.
  bool inputs_validated = false;
  input_watch watch;

  void save(state_writer& out) const;
  void load(state_reader& in);

  bool at_start() const { return items.taken() == 0; }
  std::uint64_t done() const { return items.taken(); }
  std::uint64_t total() const { return items.count(); }

  /// Collective. Throws unless `files` and the files of `parts` are the same on all members, and unchanged on each
  /// since its first generation, and unless all pass the same `arguments`.
  void watch_inputs(process_group& group, std::vector<std::filesystem::path> files, const assignment& parts,
                    std::string_view arguments);

  /// Collective. Returns true if the job has just resumed from a checkpoint, and throws if that was made from other
  /// files. Fingerprints are compared only then, because each host's copy of a file may have its own modification
  /// time. `folder` is for the message, and may be empty.
  bool validate_inputs(process_group& group, const dataset& graph, const assignment& parts,
                       std::string_view folder = "");

  /// Checks that the input is split as it was before. Otherwise lines would silently be skipped or repeated.
  void begin_generation(std::uint64_t bytes_now, std::size_t item_count, std::string_view what);

  /// Collective. Throws if any member's input has changed.
  void check_inputs(process_group& group);

  /// Advances by one item for each member, and returns this member's. In the last round some members get none.
  std::optional<std::size_t> take(const process_group& group);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/job_cursor.ipp>
#endif
