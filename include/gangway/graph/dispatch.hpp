// Writes each partition's graph, halo, features and original IDs to a folder that a trainer loads.
#pragma once

#include <filesystem>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/dispatch_options.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway {

/// Collective. All members must see the same `folder`, in which an earlier dispatch is replaced in one step. The bytes
/// do not depend on the group. Bad input on any member is thrown on all of them, and leaves the group usable.
/// `dispatch_job` does the same and survives the loss of members.
dispatch_report dispatch_graph(process_group& group, const dataset& graph, const assignment& parts,
                               const std::filesystem::path& folder, const dispatch_options& options = {});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/dispatch.ipp>
#endif
