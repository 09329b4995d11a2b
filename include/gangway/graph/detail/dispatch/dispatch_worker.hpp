#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/dispatch/dispatch_state.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// How a dispatch is run. Without `commit` it has one generation.
struct dispatch_run {
  std::filesystem::path folder;  ///< Some process must hold it as a `dispatch_folder`.
  dispatch_options options;
  std::function<void()> commit;
  std::filesystem::path checkpoints;
  progress_callback on_resume;
  std::vector<std::filesystem::path> earlier_attempts;  ///< Removed unless the dispatch resumes.
};

/// Call it before joining a group. A worker that listed them later could freeze, thaw and find its successor's.
std::vector<std::filesystem::path> list_attempts(const std::filesystem::path& folder);

/// Collective. Runs a dispatch from `state` to its end, after which `state.attempt` can be committed.
dispatch_report continue_dispatch(process_group& group, const dataset& graph, const assignment& parts,
                                  const dispatch_run& run, dispatch_state& state);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/dispatch_worker.ipp>
#endif
