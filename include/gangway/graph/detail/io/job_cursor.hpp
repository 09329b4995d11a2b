#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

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
  void open(process_group& group, std::uint64_t bytes_now, std::size_t item_count, std::string_view what) {
    std::array most_and_least{bytes_now, ~bytes_now};
    group.allreduce(most_and_least, max);
    if (most_and_least[0] != ~most_and_least[1]) {
      fail(errc::mismatch, "the workers see different files: {} bytes of {} on one, and {} on another",
           ~most_and_least[1], what, most_and_least[0]);
    }
    if (at_start()) {
      items = work_items{static_cast<std::int64_t>(item_count)};
      bytes = bytes_now;
    }
    if (bytes == bytes_now && total() == item_count) return;
    fail(errc::mismatch, "{} changed while the job ran: from {} bytes in {} pieces to {} in {}", what, bytes, total(),
         bytes_now, item_count);
  }

  /// Collective, before `open`, in a job that keeps checkpoints. True if the job has just come from the one in
  /// `folder`, which must be of the same files. Only then are they compared, since the hosts' own copies may differ in
  /// their times.
  bool resumes(process_group& group, const dataset& graph, const assignment& parts, std::string_view folder) {
    std::array known{knows_inputs && !at_start() ? 1 : 0};
    group.allreduce(known, max);
    if (known[0] == 0) {
      std::array now{group.rank() == 0 ? fingerprints_of(graph, parts) : input_fingerprints{}};
      group.broadcast(now, 0);
      if (at_start()) inputs = now[0];
      if (inputs.dataset != now[0].dataset || inputs.partitioning != now[0].partitioning) {
        fail(errc::mismatch,
             "the checkpoint in {} is of another {}, or the files were changed or moved since. Empty that folder to "
             "start again",
             folder, inputs.dataset != now[0].dataset ? "dataset" : "partitioning");
      }
    }
    knows_inputs = true;
    return known[0] == 0 && !at_start();
  }

  /// Moves on by an item for each member, and gives this one's. In the last round some have none.
  std::optional<std::size_t> take(const process_group& group) {
    const auto mine = items.take(group, group.size());
    return mine.empty() ? std::nullopt : std::optional<std::size_t>{mine.front()};
  }
};

}  // namespace gangway::detail
