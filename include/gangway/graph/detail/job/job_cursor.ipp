#pragma once

#include <array>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/job/job_cursor.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

GANGWAY_INLINE void job_cursor::save(state_writer& out) const { out(items, bytes, inputs); }
GANGWAY_INLINE void job_cursor::load(state_reader& in) { in(items, bytes, inputs); }

GANGWAY_INLINE void job_cursor::watch_inputs(process_group& group, std::vector<std::filesystem::path> files,
                                             const assignment& parts, std::string_view arguments) {
  require_same_arguments(group, arguments);
  for (auto& source : sources_of(parts)) files.push_back(std::move(source));
  run_collectively(group, [&] {
    watch.check();
    for (const auto& file : files) watch.add(file);
  });
  require_same_files(group, files);
}

/// Release 0.1 recorded nothing unless the program asked it to.
inline void require_same_fingerprints(const input_fingerprints& saved, const input_fingerprints& now,
                                      const dataset& graph, const assignment& parts, std::string_view folder) {
  const auto differs = [&](file_fingerprint input_fingerprints::* input) {
    return saved.*input != now.*input && saved.*input != file_fingerprint{} &&
           saved.*input != first_release_fingerprints_of(graph, parts).*input;
  };
  const bool other_dataset = differs(&input_fingerprints::dataset);
  if (!other_dataset && !differs(&input_fingerprints::partitioning)) return;
  fail(errc::mismatch,
       "the checkpoint{}{} is of another {}, or the files were changed or moved since. Empty its folder to start again",
       folder.empty() ? "" : " in ", folder, other_dataset ? "dataset" : "partitioning");
}

GANGWAY_INLINE bool job_cursor::validate_inputs(process_group& group, const dataset& graph, const assignment& parts,
                                                std::string_view folder) {
  std::array validated{inputs_validated && !at_start() ? 1 : 0};
  group.allreduce(validated, max);
  if (validated[0] == 0) {
    std::array<input_fingerprints, 1> now{};
    run_collectively(group, [&] {
      if (group.rank() > 0) return;
      now[0] = fingerprints_of(graph, parts);
      if (!at_start()) require_same_fingerprints(inputs, now[0], graph, parts, folder);
    });
    group.broadcast(now, 0);
    inputs = now[0];
  }
  inputs_validated = true;
  return validated[0] == 0 && !at_start();
}

GANGWAY_INLINE void job_cursor::begin_generation(std::uint64_t bytes_now, std::size_t item_count,
                                                 std::string_view what) {
  if (at_start()) {
    items = work_items{static_cast<std::int64_t>(item_count)};
    bytes = bytes_now;
  }
  if (bytes == bytes_now && total() == item_count) return;
  fail(errc::mismatch, "{} changed while the job ran: from {} bytes in {} work items to {} in {}", what, bytes, total(),
       bytes_now, item_count);
}

GANGWAY_INLINE void job_cursor::check_inputs(process_group& group) {
  run_collectively(group, [&] { watch.check(); });
}

GANGWAY_INLINE std::optional<std::size_t> job_cursor::take(const process_group& group) {
  const auto mine = items.take(group, group.size());
  return mine.empty() ? std::nullopt : std::optional<std::size_t>{mine.front()};
}

}  // namespace gangway::detail
