// One generation of the partitioner: checks the input, loads a share, partitions it, and checks the result.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/graph/detail/distributed/arc_router.hpp>
#include <gangway/graph/detail/partition/balance_plan.hpp>
#include <gangway/graph/detail/partition/multilevel.hpp>
#include <gangway/graph/detail/partition/partition_folder.hpp>
#include <gangway/graph/partition.hpp>
#include <gangway/probe/detail/cpus_and_memory.hpp>

namespace gangway::detail {

inline void validate_multilevel_options(const multilevel_options& options) {
  require_partition_count(options.partitions);
  if (std::isnan(options.imbalance) || options.imbalance < 0 || options.imbalance > max_imbalance) {
    fail(errc::invalid_argument, "the imbalance must be from 0 to {}, such as 0.03 for 3%, not {}", max_imbalance,
         options.imbalance);
  }
  if (options.threads < 0) fail(errc::invalid_argument, "the number of threads cannot be {}", options.threads);
}

/// The options that decide the result.
inline std::string describe_options(const multilevel_options& options) {
  return fmt::format("{} partitions, imbalance {}, balance [{}], seed {}", options.partitions, options.imbalance,
                     fmt::join(std::set(options.balance.begin(), options.balance.end()), ","), options.seed);
}

/// Collective. Each CPU is divided among the members on its host that may run on it.
inline std::size_t share_of_cores(process_group& group) {
  const std::vector<int> own = probing::allowed_cpus("/");
  ragged<int> all;
  group.allgather_uneven(own, all);
  std::size_t claims = 0;
  for (int rank = 0; rank < group.size(); ++rank) {
    if (group.roster()[rank].host_index != group.roster()[group.rank()].host_index) continue;
    claims += std::ranges::count_if(all[rank], [&](int cpu) { return std::ranges::binary_search(own, cpu); });
  }
  const auto usable = static_cast<std::size_t>(std::ceil(probing::usable_cpus("/")));
  return std::max<std::size_t>(1, claims == 0 ? 1 : usable * own.size() / claims);
}

/// Collective. Throws if the commit is of other files or options.
inline void require_same_task(process_group& group, saved_levels& saved, const dataset& graph,
                              const std::string& options) {
  job_cursor& cursor = saved.progress->cursor;
  cursor.validate_inputs(group, graph, {}, saved.folder);
  if (cursor.at_start()) saved.progress->options = options;
  if (saved.progress->options != options) {
    fail(errc::mismatch, "the checkpoint{}{} is of {}, and not of {}. Empty its folder to start again",
         saved.folder.empty() ? "" : " in ", saved.folder, saved.progress->options, options);
  }
  cursor.begin_generation(0, 1, "the dataset");
}

/// Collective. Counts the cut and the balance afresh, and throws if a partition holds more than is allowed.
inline partition_report measure_partitions(const level& graph, const std::vector<part_id>& own_parts,
                                           const balance_plan& plan, part_id partitions) {
  const auto parts = graph.nodes.with_ghosts(own_parts);
  std::array<std::int64_t, 2> cut{};
  for (node_id node = 0; node < graph.nodes.owned(); ++node) {
    graph.arcs.prefetch_after(node, parts.data());
    graph.arcs.for_each_arc(node, [&](node_id to, std::int64_t weight) {
      const std::int64_t is_cut = parts[to] != parts[node] ? 1 : 0;
      cut[0] += is_cut;
      cut[1] += is_cut * weight;
    });
  }
  graph.group().allreduce(cut, sum);
  part_loads loads{partitions, plan.constraints()};
  loads.add(graph, parts);
  partition_report report{.partitions = partitions, .cut_edges = cut[0] / 2, .cut_weight = cut[1] / 2};
  for (std::size_t which = 0; which < plan.names().size(); ++which) {
    const constraint& each = plan.constraints()[which];
    balance_report found{plan.names()[which], each.total, loads.largest(which), each.allowed};
    if (found.largest > found.allowed) {
      fail(errc::invalid_argument,
           "found no way to balance {} together with the rest: a partition holds {} of {}, and {} are allowed. "
           "Allow a larger imbalance, use fewer partitions, or balance less",
           found.name, found.largest, found.total, found.allowed);
    }
    report.balance.push_back(std::move(found));
  }
  return report;
}

/// Collective. `saved` may be null.
inline partitioning run_partitioner(process_group& group, saved_levels* saved, const dataset& graph,
                                    const multilevel_options& options) {
  job_cursor unsaved;
  job_cursor& cursor = saved != nullptr ? saved->progress->cursor : unsaved;
  cursor.watch_inputs(group, graph.files(), {}, describe_options(options));
  run_collectively(group, [&] { validate_multilevel_options(options); });
  const balance_request request{graph, options.balance};
  if (saved != nullptr) require_same_task(group, *saved, graph, describe_options(options));

  report_progress(options.on_progress, {"Reading edges", 0, 2});
  arc_router router{group, read_edge_share(group, graph), edge_direction::both, false};
  report_progress(options.on_progress, {"Reading edges", 1, 2});
  const auto in_degrees = [&] { return request.edges ? router.in_degrees() : std::vector<std::size_t>{}; };
  balance_plan plan{group, graph, request, router.split(), in_degrees(), options};
  cursor.check_inputs(group);
  const level input{group, router.split(), router.take_arcs(), plan.take_weights()};

  partitioning result{.first_id = input.nodes.first()};
  if (options.partitions == 1 || input.total_nodes() == 0) {
    result.partitions.resize(input.nodes.owned());
  } else {
    const std::size_t cores = share_of_cores(group), threads = options.threads > 0 ? options.threads : cores;
    level_store store{group, saved};
    const multilevel_settings settings{options.partitions, plan.constraints(), options.seed, threads,
                                       options.on_progress};
    result.partitions = multilevel_partitioner{input, settings, store}.run();
  }
  result.report = measure_partitions(input, result.partitions, plan, options.partitions);
  result.report.nodes = graph.nodes();
  result.report.edges = graph.edges();
  cursor.check_inputs(group);
  return result;
}

}  // namespace gangway::detail
