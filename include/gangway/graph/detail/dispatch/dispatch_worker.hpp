#pragma once

#include <filesystem>
#include <functional>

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
};

/// Collective. Runs a dispatch from `state` to its end, after which `state.attempt` can be committed.
dispatch_report continue_dispatch(process_group& group, const dataset& graph, const assignment& parts,
                                  const dispatch_run& run, dispatch_state& state);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/dispatch_worker.ipp>
#endif
