// Measures the quality of a partitioning on a process group: edge cut, balance and halos.
#pragma once

#include <filesystem>
#include <optional>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/graph/cut_options.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/cut/partial_cut.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway {

/// Collective. Looks up both ends of every edge of `graph`, and returns the same counts on each member.
/// Bad input on any member is thrown on all of them, and leaves the group usable.
cut_report measure_cut(process_group& group, const dataset& graph, const assignment& parts,
                       const cut_options& options = {});

/// The elastic state of one cut. Its value is opaque.
using cut_state = state<detail::partial_cut>;

/// The overload for use inside `worker.elastic(so_far, ...)`. It commits as it goes. Called again on a new group of any
/// size, it redistributes the partition table and continues from the last commit.
cut_report measure_cut(process_group& group, cut_state& so_far, const dataset& graph, const assignment& parts,
                       const cut_options& options = {});

/// Collective. Returns the restored progress if `so_far` has just come from the checkpoint in `folder`, and throws
/// `errc::mismatch` if that was made from other input. `measure_cut` makes the same check itself.
std::optional<progress> validate_checkpoint(process_group& group, cut_state& so_far, const dataset& graph,
                                            const assignment& parts, const std::filesystem::path& folder);

/// Whether `measure_cut` reads Parquet edge chunks in this program: true if it includes <gangway/graph/parquet.hpp>.
bool can_read_parquet();

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/cut.ipp>
#endif
