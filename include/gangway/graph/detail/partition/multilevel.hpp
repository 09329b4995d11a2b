// The multilevel scheme: coarsen, partition the coarsest graph, and refine on the way back.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <numeric>
#include <optional>
#include <vector>

#include <gangway/graph/detail/partition/contraction.hpp>
#include <gangway/graph/detail/partition/gap_filling.hpp>
#include <gangway/graph/detail/partition/initial_partition.hpp>
#include <gangway/graph/detail/partition/jet_refiner.hpp>
#include <gangway/graph/detail/partition/level_store.hpp>
#include <gangway/graph/detail/partition/thinning.hpp>
#include <gangway/graph/progress.hpp>

namespace gangway::detail {

struct multilevel_settings {
  part_id parts = 0;
  std::vector<constraint> constraints;
  std::uint64_t seed = 0;
  std::size_t threads = 1;
  progress_callback on_progress;
};

class multilevel_partitioner {
 public:
  /// Collective. The input has at least one node.
  multilevel_partitioner(const level& input, multilevel_settings settings, level_store& store)
      : input_{input}, group_{input.group()}, settings_{std::move(settings)}, store_{store}, work_{settings_.threads} {
    total_weight_ = reduced(group_, std::reduce(input.weights.combined.begin(), input.weights.combined.end()), sum);
    const auto& weights = input.arcs.weights;
    const auto arc_weight = reduced(group_, std::accumulate(weights.begin(), weights.end(), std::uint64_t{0}), sum);
    while (arc_weight >> weight_shift_ > std::max<std::uint64_t>(UINT32_MAX, 16 * input.total_arcs)) ++weight_shift_;
  }

  /// Collective. Continues from what the store holds, and returns the partitions of the owned nodes.
  std::vector<part_id> run() {
    const auto resumed = store_.refined_level();
    if (resumed == 0U) return store_.parts(input_.nodes.split());
    coarsen(resumed ? std::optional{*resumed - 1} : std::nullopt);
    std::vector<part_id> parts = refine(resumed ? project_stored_parts() : partition_coarsest());
    while (!coarser_.empty()) {
      std::vector<node_id> projected = std::move(coarser_.back().coarse_ids);
      replace_with_values(group_, coarsest().nodes.split(), std::move(parts), projected);
      coarser_.pop_back();
      parts = refine(std::move(projected));
    }
    return parts;
  }

 private:
  struct coarse_level {
    std::vector<node_id> coarse_ids;  ///< Of the finer level's owned nodes.
    level graph;
  };

  const level& coarsest() const { return coarser_.empty() ? input_ : coarser_.back().graph; }
  std::uint64_t seed_for(std::uint64_t step) const { return derive_seed(settings_.seed, 8 * coarser_.size() + step); }

  /// Builds the levels down to `last`, or as far as the graph shrinks. Stored clusters only have to be contracted
  /// again.
  void coarsen(std::optional<std::size_t> last) {
    const std::uint64_t few_nodes = std::max<std::uint64_t>(2000, std::uint64_t{40} * settings_.parts);
    while (coarser_.size() != last) {
      const level& fine = coarsest();
      report_progress(settings_.on_progress,
                      {"Coarsening", input_.total_nodes() - fine.total_nodes(), input_.total_nodes()});
      if (coarser_.size() < store_.clusterings()) {
        contract(store_.clusters(coarser_.size(), fine.nodes.split()));
        continue;
      }
      if (fine.total_nodes() <= few_nodes) return;
      // Sparse graphs are refined best in small steps. Dense ones must lose their edges soon.
      const auto growth =
          static_cast<std::int64_t>(6 + std::min<std::uint64_t>(1000, fine.total_arcs / 2 / fine.total_nodes()));
      const std::int64_t max_weight = std::min(total_weight_ / static_cast<std::int64_t>(few_nodes) * 2,
                                               growth * (total_weight_ / fine.total_nodes()));
      // In two statements, so that the propagation frees its tables before the numbering needs memory.
      std::vector<node_id> labels = label_propagation{fine, work_, max_weight, seed_for(0)}.run();
      clustering clusters = number_clusters(fine, std::move(labels));
      if (clusters.count > fine.total_nodes() - fine.total_nodes() / 8) return;
      store_.commit_clusters(fine.nodes.split(), clusters);
      contract(std::move(clusters));
    }
  }

  void contract(clustering clusters) {
    const level& fine = coarsest();
    std::optional<contraction> merged{std::in_place, fine, clusters, work_, coarser_.empty() ? weight_shift_ : 0};
    adjacency arcs = merged->arcs();
    node_weights weights = merged->weights(settings_.constraints.size());
    node_split split = merged->split();
    merged.reset();
    const std::uint64_t seed = seed_for(1);
    coarser_.push_back(
        {std::move(clusters.coarse_ids), {group_, std::move(split), std::move(arcs), std::move(weights)}});
    // The arcs should halve, but a graph that is small, sparse or no denser than before keeps them all.
    const std::uint64_t degree = std::max<std::uint64_t>(24, fine.total_arcs / fine.total_nodes());
    const std::uint64_t wanted = std::max({fine.total_arcs / 2, std::uint64_t{1} << 19, degree * clusters.count});
    level& coarse = coarser_.back().graph;
    coarse.total_arcs = thin_arcs(coarse.nodes, coarse.arcs, wanted, seed);
  }

  /// From the level below the coarsest that is built. That level's own edges are not needed again.
  std::vector<part_id> project_stored_parts() const {
    clustering clusters = store_.clusters(coarser_.size(), coarsest().nodes.split());
    const auto split = node_split::even(clusters.count, group_.size());
    replace_with_values(group_, split, store_.parts(split), clusters.coarse_ids);
    return std::move(clusters.coarse_ids);
  }

  /// Each dimension gets the slack of its tightest constraint.
  load_vector part_limits(const small_graph& whole) const {
    load_vector limits = whole.total_loads();
    for (std::size_t at = 0; at < whole.dimensions; ++at) {
      double share = 2.0 / settings_.parts;
      for (std::size_t which = at; which < settings_.constraints.size(); which += whole.dimensions) {
        const constraint& each = settings_.constraints[which];
        if (each.total > 0) share = std::min(share, static_cast<double>(each.limit) / static_cast<double>(each.total));
      }
      limits[at] = static_cast<std::int64_t>(share * static_cast<double>(limits[at]));
    }
    return limits;
  }

  std::vector<part_id> partition_coarsest() {
    report_progress(settings_.on_progress, {"Partitioning the coarsest graph"});
    const level& graph = coarsest();
    small_graph whole =
        gather_graph(graph, settings_.constraints, std::uint64_t{32} * graph.total_nodes(), seed_for(2));
    const load_vector limits = part_limits(whole);
    // The attempts together take a fixed share of the time that the whole graph needs.
    const auto size = [](std::uint64_t nodes, std::uint64_t arcs) { return 8 * nodes + arcs; };
    const std::uint64_t attempt_size = size(whole.nodes(), whole.arcs.targets.size()) * std::bit_width(settings_.parts);
    const std::size_t attempts =
        std::clamp<std::uint64_t>(size(input_.total_nodes(), input_.total_arcs) / attempt_size, 1, 16);
    const auto parts =
        recursive_bisection{group_, work_, {settings_.parts, limits, attempts, seed_for(3)}}.run(std::move(whole));
    const auto own = std::span{parts}.subspan(graph.nodes.first(), graph.nodes.owned());
    return {own.begin(), own.end()};
  }

  /// A coarse level may exceed a limit by half of its heaviest node, which the finer levels then repair.
  std::vector<constraint> level_constraints() const {
    auto constraints = settings_.constraints;
    std::vector<std::int64_t> heaviest(constraints.size());
    for (node_id node = 0; node < coarsest().nodes.owned(); ++node) {
      coarsest().weights.for_each_load(node, [&](const node_load& load) {
        heaviest[load.constraint] = std::max(heaviest[load.constraint], load.amount);
      });
    }
    group_.allreduce(heaviest, max);
    for (std::size_t which = 0; which < constraints.size(); ++which) {
      constraint& each = constraints[which];
      each.limit = std::max(each.limit, each.total / settings_.parts + heaviest[which] / 2);
    }
    return constraints;
  }

  /// Returns whether the partitions are within the limits afterwards.
  bool improve(std::vector<part_id>& parts, const std::vector<constraint>& constraints) {
    partitioned_level state{coarsest(), work_, std::move(parts), {settings_.parts, constraints}, seed_for(4)};
    const partition_score score = jet_refiner{state, seed_for(5)}.run(coarser_.empty());
    parts = state.take_kept_parts();
    return score.excess == 0;
  }

  /// Falls back on what is allowed: first for the constraints that are exceeded, and then for all.
  void refine_input(std::vector<part_id>& parts) {
    auto constraints = settings_.constraints;
    const auto count_loads = [&] {
      part_loads loads{settings_.parts, constraints};
      loads.add(input_, parts);
      return loads;
    };
    for (int attempt = 0; !improve(parts, constraints) && attempt < 2; ++attempt) {
      const part_loads loads = count_loads();
      for (std::size_t which = 0; which < constraints.size(); ++which) {
        if (attempt > 0 || loads.largest(which) > constraints[which].limit)
          constraints[which].limit = constraints[which].allowed;
      }
    }
    gap_filler{input_, parts, count_loads()}.run();
  }

  std::vector<part_id> refine(std::vector<part_id> parts) {
    if (coarser_.empty()) {
      refine_input(parts);
    } else {
      improve(parts, level_constraints());
    }
    store_.commit_parts(coarser_.size(), coarsest().nodes.split(), parts);
    report_progress(settings_.on_progress, {"Refining", coarsest().total_nodes(), input_.total_nodes()});
    return parts;
  }

  const level& input_;
  process_group& group_;
  multilevel_settings settings_;
  level_store& store_;
  workspace work_;
  std::int64_t total_weight_ = 0;
  int weight_shift_ = 0;  ///< Makes the weights of coarse arcs fit in 32 bits.
  std::deque<coarse_level> coarser_;
};

}  // namespace gangway::detail
