// The main loop of a file lookup on one member: each round reads one item of IDs, looks them up, and formats lines.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/job/job_cursor.hpp>
#include <gangway/graph/lookup_file_options.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// Collective, once in each round. Takes the output lines for this member's item, if it has one. The items of a round
/// are in rank order.
using answer_sink = std::function<void(std::optional<std::size_t> item, std::string_view lines)>;

/// Collective. Runs a lookup from `cursor` to its end. `ids` is the regular file that holds `options.ids`.
void continue_lookup(process_group& group, const dataset& graph, const assignment& parts,
                     const std::filesystem::path& ids, const lookup_file_options& options, job_cursor& cursor,
                     const answer_sink& deliver);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/lookup_worker.ipp>
#endif
