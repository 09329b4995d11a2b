#pragma once

#include <optional>

#include <gangway/graph/detail/dispatch/dispatch_folder.hpp>
#include <gangway/graph/detail/dispatch/dispatch_worker.hpp>
#include <gangway/graph/dispatch.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway {

GANGWAY_INLINE dispatch_report dispatch_graph(process_group& group, const dataset& graph, const assignment& parts,
                                              const std::filesystem::path& folder, const dispatch_options& options) {
  std::optional<detail::dispatch_folder> output;
  run_collectively(group, [&] {
    if (group.rank() > 0) return;
    auto inputs = graph.files();
    for (auto& source : detail::sources_of(parts)) inputs.push_back(std::move(source));
    output.emplace(folder, inputs, false);
  });
  detail::dispatch_state state;
  const detail::dispatch_run run{
      .folder = folder, .options = options, .earlier_attempts = detail::list_attempts(folder)};
  const auto report = detail::continue_dispatch(group, graph, parts, run, state);
  run_collectively(group, [&] {
    if (output) output->commit(state.attempt);
    output.reset();
  });
  return report;
}

}  // namespace gangway
