#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include <gangway/graph/detail/dispatch/config_writer.hpp>
#include <gangway/graph/detail/dispatch/dgl_writer.hpp>
#include <gangway/graph/detail/dispatch/dispatch_stages.hpp>
#include <gangway/graph/detail/dispatch/halo.hpp>
#include <gangway/graph/detail/dispatch/node_passes.hpp>
#include <gangway/graph/detail/dispatch/npy_writer.hpp>
#include <gangway/graph/detail/io/folder_commit.hpp>
#include <gangway/graph/detail/job/assignment_blocks.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// On one host, the page cache is lost only together with the state. The output is then synced once, at the end.
inline bool must_sync_each_round(const process_group& group, const dispatch_run& run) {
  const auto is_elsewhere = [&](const auto& member) { return member.host_index != 0; };
  return !run.checkpoints.empty() || std::ranges::any_of(group.roster(), is_elsewhere);
}

GANGWAY_INLINE dispatch_stages::dispatch_stages(process_group& group, dispatch_plan& plan, const dispatch_run& run,
                                                dispatch_state& state)
    : group_{group},
      plan_{plan},
      run_{run},
      state_{state},
      syncs_{must_sync_each_round(group, run)},
      format_{state.format == dispatch_format::dgl ? make_dgl_writer(plan) : make_npy_writer(plan)} {
  const std::size_t node_types = plan.schema.node_types.size(), edge_types = plan.schema.edge_types.size();
  state.node_counts.resize(node_types * plan.partitions);
  state.halo_counts.resize(node_types * plan.partitions);
  state.edge_counts.resize(edge_types * plan.partitions);
  state.node_rows.resize(node_types);
  state.edge_rows.resize(edge_types);
  state.chunk_rows.resize(plan.stored_edges.chunks());
}

GANGWAY_INLINE void dispatch_stages::run_to_end() {
  using self = dispatch_stages;
  constexpr std::array stages{&self::count_all_nodes, &self::create_node_files, &self::write_all_nodes,
                              &self::count_all_edges, &self::create_edge_files, &self::write_all_edges,
                              &self::find_halos,      &self::write_graphs,      &self::write_config};
  static_assert(stages.size() + 1 == count);
  for (job_cursor& cursor = state_.cursor;; cursor.items.take(group_, 1)) {
    plan_.renumber(state_, format_->key_order());
    if (cursor.items.done()) return;
    (this->*stages[cursor.done() - 1])();
    // The next stage trusts this one's files, which are consistent only if the input was.
    cursor.check_inputs(group_);
    state_.items = {};
  }
}

GANGWAY_INLINE void dispatch_stages::count_all_nodes() {
  run_counting({.name = "Counting nodes",
                .items = plan_.node_items.size(),
                .counts = state_.node_counts,
                .rows = state_.node_rows,
                .count = [&](std::size_t item, auto counts) { return count_nodes(plan_, item, counts); },
                .type_of = [&](std::size_t item) { return plan_.node_items[item].type; },
                .starts_of = [&](std::size_t item) { return plan_.node_starts(item); }});
  run_collectively(group_, [&] {
    for (std::size_t type = 0; type < plan_.parts.types.size() && group_.rank() == 0; ++type) {
      check_node_count(plan_.parts.types[type], state_.node_rows[type]);
    }
  });
}

GANGWAY_INLINE void dispatch_stages::create_node_files() {
  run_rounds("Creating node files", plan_.partitions, [&] {
    run_items(partitions_per_member(), [&](std::size_t item) {
      if (item == 0) create_scratch(plan_.node_table(), plan_.nodes.total());
      for (const auto& file : format_->layout_of(row_kind::nodes, static_cast<std::uint32_t>(item)).files)
        file.create();
    });
  });
}

GANGWAY_INLINE void dispatch_stages::write_all_nodes() {
  row_scatter scatter{plan_, *format_, row_kind::nodes};
  run_rounds("Writing nodes", plan_.node_items.size(),
             [&] { run_items(1, [&](std::size_t item) { scatter_nodes(plan_, item, scatter); }); });
}

GANGWAY_INLINE void dispatch_stages::count_all_edges() {
  const auto add_to_chunk = [&](std::size_t item, std::int64_t rows) {
    const auto [type, stored] = plan_.edge_items[item];
    if (!plan_.schema.edge_types[type].reversed)
      state_.chunk_rows[plan_.stored_edges.place_of(stored).chunk_number] += rows;
  };
  run_counting({.name = "Counting edges",
                .items = plan_.edge_items.size(),
                .counts = state_.edge_counts,
                .rows = state_.edge_rows,
                .count = [&](std::size_t item, auto counts) { return edges().count(item, counts); },
                .type_of = [&](std::size_t item) { return plan_.edge_items[item].type; },
                .starts_of = [&](std::size_t item) { return plan_.edge_starts(item); },
                .on_counted = add_to_chunk});
  run_collectively(group_, [&] { plan_.stored_edges.check_counts(state_.chunk_rows); });
}

GANGWAY_INLINE void dispatch_stages::create_edge_files() {
  run_rounds("Creating edge files", plan_.partitions, [&] {
    run_items(partitions_per_member(), [&](std::size_t item) {
      const auto partition = static_cast<std::uint32_t>(item);
      for (const auto& file : format_->layout_of(row_kind::edges, partition).files) file.create();
      if (plan_.edges.count(partition) == 0) return;
      create_scratch(plan_.sources(partition), plan_.edges.count(partition));
      create_scratch(plan_.destinations(partition), plan_.edges.count(partition));
    });
  });
}

GANGWAY_INLINE void dispatch_stages::write_all_edges() {
  run_rounds("Distributing edges", plan_.edge_items.size(),
             [&] { run_items(1, [&](std::size_t item) { edges().scatter(item); }); });
  edges_.reset();
}

GANGWAY_INLINE void dispatch_stages::find_halos() {
  run_rounds("Finding halos", plan_.partitions, [&] {
    // Each count is set by one member, and is 0 until then.
    run_items(partitions_per_member(), [&](std::size_t item) {
      const auto partition = static_cast<std::uint32_t>(item);
      const auto counts = find_halo(plan_, partition);
      format_->write_nodes(partition, counts);
      for (std::size_t type = 0; type < counts.size(); ++type)
        state_.halo_counts[type * plan_.partitions + item] = counts[type];
    });
    group_.allreduce(state_.halo_counts, max);
  });
}

GANGWAY_INLINE void dispatch_stages::write_graphs() {
  std::vector<std::uint64_t> first_items{0};  // Of each partition, whose edges are split into even slices.
  for (std::uint32_t partition = 0; partition < plan_.partitions; ++partition) {
    first_items.push_back(first_items.back() + count_splits(plan_.edges.count(partition), state_.slice_edges));
  }
  const auto write_slice = [&](std::size_t item) {
    const auto partition =
        static_cast<std::uint32_t>(std::ranges::upper_bound(first_items, item) - first_items.begin() - 1);
    const even_split slice{item - first_items[partition], first_items[partition + 1] - first_items[partition]};
    const std::uint64_t all = plan_.edges.count(partition);
    format_->write_edges(partition, static_cast<std::int64_t>(slice.begin_in(all)),
                         static_cast<std::int64_t>(slice.end_in(all)));
  };
  run_rounds("Writing graphs", first_items.back(), [&] { run_items(partitions_per_member(), write_slice); });
}

GANGWAY_INLINE void dispatch_stages::write_config() {
  const auto types = plan_.graph.node_types.size();
  run_rounds("Writing the config", types + 1, [&] {
    run_items(static_cast<std::int64_t>(types) + 1, [&](std::size_t item) {
      item == types ? write_partition_config(plan_, *format_) : copy_original_ids(plan_, item);
    });
  });
}

GANGWAY_INLINE void dispatch_stages::run_counting(const counting& stage) {
  const std::size_t partitions = plan_.partitions, width = partitions + 1;
  std::vector<std::int64_t> own(width), all(width * group_.size());
  run_rounds(stage.name, stage.items, [&] {
    const std::size_t first = state_.items.taken();
    const bool has_item = !state_.items.take(group_, group_.size()).empty();
    const std::size_t mine = first + group_.rank();
    std::ranges::fill(own, 0);
    run_collectively(group_, [&] {
      if (has_item) own.back() = stage.count(mine, std::span{own}.first(partitions));
    });
    group_.allgather(own, all);
    for (std::size_t item = first; std::cmp_less(item, state_.items.taken()); ++item) {
      const auto found = std::span{all}.subspan((item - first) * width, width);
      const auto totals = std::span{stage.counts}.subspan(stage.type_of(item) * partitions, partitions);
      std::int64_t& rows = stage.rows[stage.type_of(item)];
      if (item == mine) *std::ranges::copy(totals, own.begin()).out = rows;
      std::ranges::transform(totals, found, totals.begin(), std::plus{});
      rows += found.back();
      if (stage.on_counted) stage.on_counted(item, found.back());
    }
    work_and_sync([&] {
      if (!has_item) return;
      file_layout{stage.starts_of(mine).file, false}
          .put({reinterpret_cast<const char*>(own.data()), width * sizeof own[0]})
          .create();
    });
  });
}

GANGWAY_INLINE void dispatch_stages::run_rounds(std::string_view name, std::size_t items,
                                                const std::function<void()>& round) {
  if (state_.items.taken() == 0) state_.items = work_items{static_cast<std::int64_t>(items)};
  for (;;) {
    report_progress(run_.options.on_progress, {name, static_cast<std::uint64_t>(state_.items.taken()), items});
    if (state_.items.done()) return;
    round();
    if (run_.commit) run_.commit();
  }
}

GANGWAY_INLINE void dispatch_stages::run_items(std::int64_t per_member,
                                               const std::function<void(std::size_t item)>& work) {
  const auto mine = state_.items.take(group_, per_member * group_.size());
  work_and_sync([&] {
    for (const auto item : mine) work(item);
  });
}

GANGWAY_INLINE void dispatch_stages::work_and_sync(const std::function<void()>& work) {
  run_collectively(group_, [&] {
    work();
    state_.cursor.watch.check_if_due();
    if (syncs_) sync_file_system(run_.folder);
  });
}

GANGWAY_INLINE std::int64_t dispatch_stages::partitions_per_member() const {
  const std::int64_t mean_rows = 1 + (plan_.nodes.total() + plan_.edges.total()) / plan_.partitions;
  return std::clamp<std::int64_t>(state_.slice_edges / mean_rows, 1, 256);
}

GANGWAY_INLINE edge_passes& dispatch_stages::edges() { return edges_ ? *edges_ : edges_.emplace(plan_, *format_); }

}  // namespace gangway::detail
