#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <gangway/elastic/work_items.hpp>
#include <gangway/graph/cut_options.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/cut/cut_plan.hpp>
#include <gangway/graph/detail/cut/edge_counter.hpp>
#include <gangway/graph/detail/cut/halo_counter.hpp>
#include <gangway/graph/detail/io/job_cursor.hpp>
#include <gangway/graph/progress.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway::detail {

struct cut_so_far {
  job_cursor place;
  cut_tally tally;
  halos_so_far halos;

  void save(state_writer& out) const { out(place, tally, halos); }
  void load(state_reader& in) { in(place, tally, halos); }
};

/// One member's part in a cut, for as long as one group lasts.
class cut_worker {
 public:
  /// All that it is given must outlive it.
  cut_worker(process_group& group, const cut_plan& plan, const lookup_service& service, halo_counter* halos,
             const cut_options& options, const std::function<void()>& commit)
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

  void count_edges(cut_so_far& so_far) {
    work_items& items = so_far.place.items;
    for (tell("Looking up edges", items); !items.done(); tell("Looking up edges", items)) {
      count_round(items, std::identity{});
      cut_tally& tally = counter_.tally();
      group_.allreduce(tally, sum);
      std::ranges::transform(so_far.tally, tally, so_far.tally.begin(), std::plus{});
      commit_();
    }
  }

  /// The first window has filled while the edges were counted, but for what lost members took with them.
  void finish_halos() {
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

 private:
  template <class ItemAt>
  void count_round(work_items& items, ItemAt item_at) {
    std::ranges::fill(counter_.tally(), 0);
    // Shares go by rank, so the error that all get is the first in the files, whatever the size of the group.
    const auto mine = items.take(group_, round_items_);
    run_collectively(group_, [&] {
      for (const auto at : mine) counter_.count(item_at(at));
      counter_.finish();
      if (halos_ == nullptr) return;
      for (const auto at : mine) halos_->note_item(item_at(at));
    });
  }

  void tell(std::string_view stage, const work_items& items) const {
    tell_progress(on_progress_, {stage, std::uint64_t(items.taken()), std::uint64_t(items.count())});
  }

  process_group& group_;
  std::int64_t round_items_;
  halo_counter* halos_;  ///< Null unless they are wanted.
  const progress_callback& on_progress_;
  const std::function<void()>& commit_;
  edge_counter counter_;
};

inline cut_report continue_cut(process_group& group, const dataset& graph, const assignment& parts,
                               const cut_options& options, cut_so_far& so_far, const std::function<void()>& commit) {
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
