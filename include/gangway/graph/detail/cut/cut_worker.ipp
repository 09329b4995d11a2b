#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/cut/cut_plan.hpp>
#include <gangway/graph/detail/cut/cut_worker.hpp>
#include <gangway/graph/detail/cut/edge_counter.hpp>
#include <gangway/graph/detail/cut/halo_counter.hpp>
#include <gangway/graph/detail/cut/node_weights.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway::detail {

/// One member's share of a cut, for the lifetime of one group.
class cut_worker {
 public:
  /// All arguments must outlive it. `halos` is null unless halos are counted.
  cut_worker(process_group& group, const cut_plan& plan, const lookup_service& service, halo_counter* halos,
             const cut_options& options, input_watch& watch, const std::function<void()>& commit)
      : group_{group},
        round_items_{static_cast<std::int64_t>(plan.items_per_merge(group.size())) * group.size()},
        halos_{halos},
        on_progress_{options.on_progress},
        watch_{watch},
        commit_{commit ? commit : [] {}},
        counter_{plan, [&service](auto ids, auto partitions) { service.partitions_of(ids, partitions); },
                 service.is_local(),
                 [halos](auto ids, auto partitions) {
                   if (halos != nullptr) halos->add(ids, partitions);
                 }} {}

  void count_edges(partial_cut& so_far) {
    work_items& items = so_far.cursor.items;
    for (report(edge_lookup_stage, items); !items.done(); report(edge_lookup_stage, items)) {
      count_round(items, std::identity{});
      cut_counters& counts = counter_.counts();
      group_.allreduce(counts, sum);
      std::ranges::transform(so_far.counts, counts, so_far.counts.begin(), std::plus{});
      commit_();
    }
  }

  /// `count_edges` has already filled the first window, except for the items that lost members had read.
  void finish_halos() {
    while (!halos_->done()) {
      const auto missing = halos_->missing_items(group_);
      for (work_items items{std::ssize(missing)}; !items.done(); report("Counting halos", items)) {
        count_round(items, [&](std::int64_t at) { return missing[at]; });
        commit_();
      }
      halos_->close_window(group_);
      commit_();
    }
  }

 private:
  template <class ItemAt>
  void count_round(work_items& items, ItemAt item_at) {
    std::ranges::fill(counter_.counts(), 0);
    // Items are assigned in rank order, so the reported error is the first in the files at any group size.
    const auto mine = items.take(group_, round_items_);
    run_collectively(group_, [&] {
      for (const auto at : mine) counter_.count(item_at(at));
      counter_.finish();
      watch_.check_if_due();
      if (halos_ == nullptr) return;
      for (const auto at : mine) halos_->mark_item_added(item_at(at));
    });
  }

  void report(std::string_view stage, const work_items& items) const {
    report_progress(on_progress_, {stage, std::uint64_t(items.taken()), std::uint64_t(items.count())});
  }

  process_group& group_;
  std::int64_t round_items_;
  halo_counter* halos_;
  const progress_callback& on_progress_;
  input_watch& watch_;
  std::function<void()> commit_;
  edge_counter counter_;
};

GANGWAY_INLINE cut_report continue_cut(process_group& group, const dataset& graph, const assignment& parts,
                                       const cut_options& options, partial_cut& so_far,
                                       const std::function<void()>& commit) {
  job_cursor& cursor = so_far.cursor;
  cursor.watch_inputs(
      group, graph.files(), parts,
      fmt::format("halos {}, halo_bytes {}, item_bytes {}", options.halos, options.halo_bytes, options.item_bytes));
  if (commit) cursor.validate_inputs(group, graph, parts);
  std::optional<cut_plan> plan;
  run_collectively(group, [&] { plan.emplace(graph, parts.partitions, options.item_bytes); });
  cursor.begin_generation(plan->bytes(), plan->items(), "edge chunks");
  if (cursor.at_start()) so_far.counts = plan->zero_counts();
  if (so_far.counts.size() != plan->counts_size()) fail(errc::mismatch, "the partitioning changed while the job ran");
  report_progress(options.on_progress, {"Loading partitions"});
  const lookup_service service{group, parts, options.lookup};
  std::optional<halo_counter> halos;
  if (options.halos) {
    run_collectively(group, [&] {
      halos.emplace(so_far.halos, graph, parts.partitions, plan->items(), options.halo_bytes, group.size());
    });
  }

  cut_worker runner{group, *plan, service, halos ? &*halos : nullptr, options, cursor.watch, commit};
  runner.count_edges(so_far);
  cut_report report;
  run_collectively(group, [&] { report = plan->report(so_far.counts); });
  if (halos) {
    runner.finish_halos();
    halos->add_to_report(report);
  }
  report.nodes = graph.nodes();
  report.nodes_per_part.assign(service.nodes_per_partition().begin(), service.nodes_per_partition().end());
  report.node_weight_per_part = sum_node_weights(group, graph, service);
  report.kernel = service.kernel();
  cursor.check_inputs(group);
  return report;
}

}  // namespace gangway::detail
