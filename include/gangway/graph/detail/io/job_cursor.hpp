#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/elastic/work_items.hpp>
#include <gangway/graph/detail/io/fingerprint.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// How far a job has come through its files.
struct job_cursor {
  work_items items;
  std::uint64_t bytes = 0;
  input_fingerprints inputs;
  bool knows_inputs = false;  ///< Not saved: this member has seen to it that `inputs` are the files of its job.

  void save(state_writer& out) const { out(items, bytes, inputs); }
  void load(state_reader& in) { in(items, bytes, inputs); }

  bool at_start() const { return items.taken() == 0; }
  std::uint64_t done() const { return items.taken(); }
  std::uint64_t total() const { return items.count(); }

  /// Collective, and the first call in each group. Members cut files by their size, so with another copy on one host,
  /// or one that changed since the last group, they would skip or repeat lines unnoticed.
  void open(process_group& group, std::uint64_t bytes_now, std::size_t item_count, std::string_view what);

  /// Collective, before `open`, in a job that keeps checkpoints. True if the job has just come from the one in
  /// `folder`, which must be of the same files. Only then are they compared, since the hosts' own copies may differ in
  /// their times.
  bool resumes(process_group& group, const dataset& graph, const assignment& parts, std::string_view folder);

  /// Moves on by an item for each member, and gives this one's. In the last round some have none.
  std::optional<std::size_t> take(const process_group& group);
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/job_cursor.ipp>
#endif
