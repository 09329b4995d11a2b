#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/cut/cut_worker.hpp>

namespace gangway::detail {

GANGWAY_INLINE cut_worker::cut_worker(process_group& group, const cut_plan& plan, const lookup_service& service,
                                      halo_counter* halos, const cut_options& options,
                                      const std::function<void()>& commit)
    : group_{group},
      round_items_{static_cast<std::int64_t>(plan.items_per_merge(group.size())) * group.size()},
      halos_{halos},
      on_progress_{options.on_progress},
      commit_{commit},
      counter_{plan, [&service](auto ids, auto partitions) { service.partitions_of(ids, partitions); },
               service.is_local(),
               [halos](auto ids, auto partitions) {
                 if (halos != nullptr) halos->add(ids, partitions);
               }} {}

GANGWAY_INLINE void cut_worker::count_edges(cut_so_far& so_far) {
  work_items& items = so_far.place.items;
  for (tell("Looking up edges", items); !items.done(); tell("Looking up edges", items)) {
    count_round(items, std::identity{});
    cut_tally& tally = counter_.tally();
    group_.allreduce(tally, sum);
    std::ranges::transform(so_far.tally, tally, so_far.tally.begin(), std::plus{});
    commit_();
  }
}

GANGWAY_INLINE void cut_worker::finish_halos() {
  while (!halos_->done()) {
    const auto missing = halos_->missing_items(group_);
    for (work_items items{std::ssize(missing)}; !items.done(); tell("Counting halos", items)) {
      count_round(items, [&](std::int64_t at) { return missing[at]; });
      commit_();
    }
    halos_->close_window(group_);
    commit_();
  }
}

GANGWAY_INLINE void cut_worker::tell(std::string_view stage, const work_items& items) const {
  tell_progress(on_progress_, {stage, std::uint64_t(items.taken()), std::uint64_t(items.count())});
}

GANGWAY_INLINE cut_report continue_cut(process_group& group, const dataset& graph, const assignment& parts,
                                       const cut_options& options, cut_so_far& so_far,
                                       const std::function<void()>& commit) {
  std::optional<cut_plan> plan;
  run_collectively(group, [&] { plan.emplace(graph, parts.partitions, options.item_bytes); });
  so_far.place.open(group, plan->bytes(), plan->items(), "edge chunks");
  if (so_far.place.at_start()) so_far.tally = plan->empty_tally();
  if (so_far.tally.size() != plan->tally_size()) fail(errc::mismatch, "the partitioning changed while the job ran");
  tell_progress(options.on_progress, {"Loading partitions"});
  const lookup_service service{group, parts, options.lookup};
  std::optional<halo_counter> halos;
  if (options.halos) {
    run_collectively(group, [&] {
      halos.emplace(so_far.halos, graph, parts.partitions, plan->items(), options.halo_bytes, group.size());
    });
  }

  cut_worker member{group, *plan, service, halos ? &*halos : nullptr, options, commit};
  member.count_edges(so_far);
  cut_report report;
  run_collectively(group, [&] { report = plan->report(so_far.tally); });
  if (halos) {
    member.finish_halos();
    halos->fill_in(report);
  }
  report.nodes = graph.nodes();
  report.nodes_per_part.assign(service.nodes_per_partition().begin(), service.nodes_per_partition().end());
  report.kernel = service.kernel();
  return report;
}

}  // namespace gangway::detail
