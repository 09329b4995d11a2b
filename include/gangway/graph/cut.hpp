#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/cut_plan.hpp>
#include <gangway/graph/detail/same_input.hpp>
#include <gangway/graph/progress.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/detail/together.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway {

struct cut_options {
  std::uint64_t item_bytes = 1 << 20;  ///< How much of an edge chunk a member takes at a time. The same on all.
  progress_callback on_progress = [](const progress&) {};
};

/// Collective. Looks up both ends of every edge of `graph`, and gives each member the same counts.
/// Bad input that any member meets is thrown on all, and leaves the group usable.
inline cut_report measure_cut(process_group& group, const dataset& graph, const assignment& parts,
                              const cut_options& options = {}) {
  std::optional<detail::cut_plan> plan;
  detail::together(group, [&] { plan.emplace(graph, parts.partitions, options.item_bytes); });
  detail::require_same_size(group, plan->bytes(), "edge chunks");
  options.on_progress({"Loading partitions"});
  lookup_service service{group, parts};

  auto tally = plan->empty_tally();
  std::vector<std::int64_t> ends;
  std::vector<std::uint32_t> partitions;
  for (std::size_t first = 0; first < plan->items(); first += group.size()) {
    options.on_progress({"Looking up edges", first, plan->items()});
    const std::size_t item = first + group.rank();
    // A member without an item still answers the others.
    const bool has_item = item < plan->items();
    ends.clear();
    detail::together(group, [&] {
      if (has_item) plan->read(item, ends);
    });
    partitions.resize(ends.size());
    service.partitions_of(ends, partitions);
    if (has_item) plan->count(item, partitions, tally);
  }
  group.allreduce(tally, sum);

  cut_report report = plan->report(tally);
  report.nodes = graph.nodes();
  report.nodes_per_part.assign(service.nodes_per_partition().begin(), service.nodes_per_partition().end());
  report.kernel = service.kernel();
  return report;
}

}  // namespace gangway
