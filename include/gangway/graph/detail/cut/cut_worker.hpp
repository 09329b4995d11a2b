// The main loop of a cut on one member: rounds of items, each followed by an allreduce and a commit.
#pragma once

#include <functional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/cut_options.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/cut/partial_cut.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

inline constexpr std::string_view edge_lookup_stage = "Looking up edges";

/// Collective. Runs a cut from `so_far` to its end, and calls `commit`, if any, after each round.
cut_report continue_cut(process_group& group, const dataset& graph, const assignment& parts, const cut_options& options,
                        partial_cut& so_far, const std::function<void()>& commit);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/cut_worker.ipp>
#endif
