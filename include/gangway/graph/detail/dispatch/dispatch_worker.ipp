#pragma once

#include <algorithm>
#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/graph/detail/dispatch/csc_builder.hpp>
#include <gangway/graph/detail/dispatch/dispatch_stages.hpp>
#include <gangway/graph/detail/dispatch/dispatch_worker.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>
#include <gangway/graph/detail/io/prepared_output.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

inline std::string_view name_of_format(dispatch_format format) {
  return format == dispatch_format::dgl ? "dgl" : "npy";
}

inline void validate_dispatch(const dataset& graph, const assignment& parts, const dispatch_options& options) {
  if (options.memory_bytes < min_dispatch_memory || options.item_bytes == 0) {
    fail(errc::invalid_argument, "a dispatch needs at least {} bytes of memory and items of at least 1, not {} and {}",
         min_dispatch_memory, options.memory_bytes, options.item_bytes);
  }
  if (parts.partitions == 0 || parts.partitions > max_partitions || !parts.load) {
    fail(errc::invalid_argument, "an assignment needs a loader and 1 to {} partitions, not {}", max_partitions,
         parts.partitions);
  }
  if (!std::ranges::equal(graph.node_types, parts.types, {}, &dataset::node_type::count,
                          &assignment::node_type::count)) {
    fail(errc::invalid_argument, "the assignment has other node types or counts than {}", graph.metadata.string());
  }
  check_types_times_partitions(graph, parts.partitions);
}

GANGWAY_INLINE std::vector<std::filesystem::path> list_attempts(const std::filesystem::path& folder) {
  std::error_code ignored;
  return {std::filesystem::directory_iterator{work_folder_of(folder), ignored}, {}};
}

/// Each attempt has a folder of its own, so that no stray worker of an earlier one can write to it.
inline void begin_attempt(process_group& group, const dataset& graph, const dispatch_run& run, dispatch_state& state) {
  const auto work = work_folder_of(run.folder);
  std::string attempt;
  run_collectively(group, [&] {
    if (group.rank() > 0) return;
    require_shared_folder(work, run.folder, group);
    std::error_code ignored;
    for (const auto& earlier : run.earlier_attempts) remove_all(earlier, ignored);
    attempt = random_hex<8>();
    make_folder(output_in(work / attempt));
  });
  state.attempt = text_of_rank_0(group, attempt);
  state.format = run.options.format;
  state.item_bytes = run.options.item_bytes;
  // If the node table does not fit, each batch of edges reads all of it, so an item should fill a batch.
  const std::uint64_t memory = run.options.memory_bytes;
  if (std::cmp_greater(4 * graph.nodes(), memory / 2)) state.item_bytes = std::max(state.item_bytes, memory / 4);
  // Likewise each window of the CSC sort reads all of a partition's edges.
  state.slice_edges = state.format == dispatch_format::npy ? csc_builder::window_edges(memory)
                                                           : static_cast<std::int64_t>(state.item_bytes / 8 + 1);
  group.broadcast(state.item_bytes, 0);
  group.broadcast(state.slice_edges, 0);
  state.cursor.items = work_items{dispatch_stages::count};
  state.cursor.items.take(group, 1);
}

/// A checkpoint outlives its attempt when the dispatch finishes, or when the user removes the output.
inline void forget_attempt_if_gone(process_group& group, const dispatch_run& run, dispatch_state& state) {
  int exists =
      group.rank() == 0 && !state.attempt.empty() && path_exists(output_in(work_folder_of(run.folder) / state.attempt));
  group.broadcast(exists, 0);
  if (exists != 0) return;
  input_watch watch = std::move(state.cursor.watch);
  state = {};
  state.cursor.watch = std::move(watch);
}

inline std::int64_t count_empty_features(const dispatch_plan& plan) {
  std::int64_t empty = 0;
  for (const row_kind kind : {row_kind::nodes, row_kind::edges}) {
    for (std::size_t type = 0; type < types_of(plan, kind).size(); ++type) {
      for (std::uint32_t partition = 0; partition < plan.partitions; ++partition) {
        if (ranges_of(plan, kind).count(type, partition) == 0) empty += std::ssize(types_of(plan, kind)[type].features);
      }
    }
  }
  return empty;
}

GANGWAY_INLINE dispatch_report continue_dispatch(process_group& group, const dataset& graph, const assignment& parts,
                                                 const dispatch_run& run, dispatch_state& state) {
  run_collectively(group, [&] { validate_dispatch(graph, parts, run.options); });
  state.cursor.watch_inputs(group, graph.files(), parts,
                            fmt::format("output {}, format {}, {} partitions", run.folder.string(),
                                        name_of_format(run.options.format), parts.partitions));
  forget_attempt_if_gone(group, run, state);
  const bool resumed =
      !run.checkpoints.empty() && state.cursor.validate_inputs(group, graph, parts, run.checkpoints.native());
  if (state.attempt.empty()) begin_attempt(group, graph, run, state);
  if (state.format != run.options.format ||
      (resumed && state.node_counts.size() != graph.node_types.size() * parts.partitions)) {
    fail(errc::mismatch,
         "the checkpoint in {} is of another format or number of partitions. Empty its folder to start again",
         run.checkpoints.string());
  }
  if (resumed && group.rank() == 0)
    report_progress(run.on_resume, {"", state.cursor.done() - 1, state.cursor.total() - 1});

  std::optional<dispatch_plan> plan;
  std::optional<dispatch_stages> stages;
  run_collectively(group, [&] {
    const auto attempt = work_folder_of(run.folder) / state.attempt;
    require_shared_folder(attempt, run.folder, group);
    stages.emplace(group, plan.emplace(graph, parts, state, attempt, run.options.memory_bytes), run, state);
  });
  stages->run_to_end();
  return {parts.partitions, plan->nodes.total(), plan->edges.total(), plan->halos.total(), count_empty_features(*plan)};
}

}  // namespace gangway::detail
