#pragma once

#include <gangway/elastic/state.hpp>
#include <gangway/graph/cut_options.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/cut/cut_worker.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway {

/// Collective. Looks up both ends of every edge of `graph`, and gives each member the same counts.
/// Bad input that any member meets is thrown on all, and leaves the group usable.
inline cut_report measure_cut(process_group& group, const dataset& graph, const assignment& parts,
                              const cut_options& options = {}) {
  detail::cut_so_far so_far;
  return detail::continue_cut(group, graph, parts, options, so_far, [] {});
}

/// What one cut has counted so far. Its value is for `measure_cut` alone.
using cut_state = state<detail::cut_so_far>;

/// The same inside `worker.elastic(so_far, ...)`. It commits as it goes. Called again on a new group of any size, it
/// spreads the partitions over the new members and carries on from the last commit.
inline cut_report measure_cut(process_group& group, cut_state& so_far, const dataset& graph, const assignment& parts,
                              const cut_options& options = {}) {
  return detail::continue_cut(group, graph, parts, options, *so_far, [&] { so_far.commit(); });
}

}  // namespace gangway
