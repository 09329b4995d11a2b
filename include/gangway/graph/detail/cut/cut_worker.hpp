#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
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
             const cut_options& options, const std::function<void()>& commit);

  void count_edges(cut_so_far& so_far);

  /// The first window has filled while the edges were counted, but for what lost members took with them.
  void finish_halos();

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

  void tell(std::string_view stage, const work_items& items) const;

  process_group& group_;
  std::int64_t round_items_;
  halo_counter* halos_;  ///< Null unless they are wanted.
  const progress_callback& on_progress_;
  const std::function<void()>& commit_;
  edge_counter counter_;
};

cut_report continue_cut(process_group& group, const dataset& graph, const assignment& parts, const cut_options& options,
                        cut_so_far& so_far, const std::function<void()>& commit);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/cut_worker.ipp>
#endif
