#pragma once

#include <gangway/graph/cut.hpp>
#include <gangway/graph/detail/cut/cut_worker.hpp>
#include <gangway/graph/detail/formats/chunk_reader.hpp>

namespace gangway {

GANGWAY_INLINE cut_report measure_cut(process_group& group, const dataset& graph, const assignment& parts,
                                      const cut_options& options) {
  detail::partial_cut so_far;
  return detail::continue_cut(group, graph, parts, options, so_far, nullptr);
}

GANGWAY_INLINE cut_report measure_cut(process_group& group, cut_state& so_far, const dataset& graph,
                                      const assignment& parts, const cut_options& options) {
  return detail::continue_cut(group, graph, parts, options, *so_far, [&] { so_far.commit(); });
}

GANGWAY_INLINE std::optional<progress> validate_checkpoint(process_group& group, cut_state& so_far,
                                                           const dataset& graph, const assignment& parts,
                                                           const std::filesystem::path& folder) {
  detail::job_cursor& cursor = so_far->cursor;
  if (!cursor.validate_inputs(group, graph, parts, folder.native())) return std::nullopt;
  return progress{detail::edge_lookup_stage, cursor.done(), cursor.total()};
}

GANGWAY_INLINE bool can_read_parquet() { return detail::parquet_reader_factory != nullptr; }

}  // namespace gangway
