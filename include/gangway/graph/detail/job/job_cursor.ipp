#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/job/job_cursor.hpp>

namespace gangway::detail {

GANGWAY_INLINE void job_cursor::save(state_writer& out) const { out(items, bytes, inputs); }
GANGWAY_INLINE void job_cursor::load(state_reader& in) { in(items, bytes, inputs); }

GANGWAY_INLINE void job_cursor::begin_generation(process_group& group, std::uint64_t bytes_now, std::size_t item_count,
                                                 std::string_view what) {
  // The maxima of a value and of its complement give the maximum and the minimum in one allreduce.
  std::array extremes{bytes_now, ~bytes_now};
  group.allreduce(extremes, max);
  if (extremes[0] != ~extremes[1]) {
    fail(errc::mismatch, "the workers see different files: {} bytes of {} on one, and {} on another", ~extremes[1],
         what, extremes[0]);
  }
  if (at_start()) {
    items = work_items{static_cast<std::int64_t>(item_count)};
    bytes = bytes_now;
  }
  if (bytes == bytes_now && total() == item_count) return;
  fail(errc::mismatch, "{} changed while the job ran: from {} bytes in {} work items to {} in {}", what, bytes, total(),
       bytes_now, item_count);
}

GANGWAY_INLINE bool job_cursor::validate_inputs(process_group& group, const dataset& graph, const assignment& parts,
                                                std::string_view folder) {
  std::array validated{inputs_validated && !at_start() ? 1 : 0};
  group.allreduce(validated, max);
  if (validated[0] == 0) {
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
  inputs_validated = true;
  return validated[0] == 0 && !at_start();
}

GANGWAY_INLINE std::optional<std::size_t> job_cursor::take(const process_group& group) {
  const auto mine = items.take(group, group.size());
  return mine.empty() ? std::nullopt : std::optional<std::size_t>{mine.front()};
}

}  // namespace gangway::detail
