// Coarsening's second half: each cluster becomes a node, and the arcs between two clusters become one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/graph/detail/partition/label_propagation.hpp>
#include <gangway/graph/detail/partition/level.hpp>

namespace gangway::detail {

/// Sorts the positions of `keys` by their values, which are below `key_limit`.
struct positions_by_key {
  positions_by_key(std::span<const node_id> keys, std::size_t key_limit)
      : offsets{large_vector<node_id>(key_limit + 2)}, positions{large_vector<node_id>(keys.size())} {
    for (const node_id key : keys) ++offsets[key + std::size_t{2}];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    for (node_id at = 0; at < keys.size(); ++at) positions[offsets[keys[at] + std::size_t{1}]++] = at;
  }

  std::span<const node_id> operator[](std::size_t key) const {
    return {positions.data() + offsets[key], offsets[key + 1] - offsets[key]};
  }

  std::vector<node_id> offsets;
  std::vector<node_id> positions;
};

/// Each member sums its part of every cluster's arcs, and sends that to the coarse node's owner. That takes several
/// batches, so that the messages need little memory.
class contraction {
 public:
  /// Collective. The arcs' weights are divided by 2 to the power of `weight_shift`.
  contraction(const level& fine, const clustering& clusters, workspace& work, int weight_shift)
      : fine_{fine},
        work_{work},
        weight_shift_{weight_shift},
        coarse_ids_{fine.nodes.with_ghosts(clusters.coarse_ids)},
        volumes_{clusters.count, fine.group().size()},
        coarse_numbers_{clusters.coarse_ids},
        coarse_{fine.group(), split_by_volume(), coarse_numbers_},
        members_{coarse_numbers_, coarse_.known()} {}

  /// Collective.
  adjacency arcs() {
    constexpr std::uint64_t arcs_per_batch = 1 << 19;
    const int members = group().size();
    const std::uint64_t batches = 1 + fine_.total_arcs / members / arcs_per_batch;
    adjacency merged;
    // Pages that are never written cost nothing, whereas growing would copy.
    merged.targets = large_room<node_id>(volumes_.arcs_between(coarse_.first(), coarse_.first() + coarse_.owned()));
    merged.weights = large_room<std::uint32_t>(merged.targets.capacity());
    merged.offsets.reserve(coarse_.owned() + std::size_t{1});
    for (std::uint64_t batch = 0; batch < batches; ++batch) {
      const auto start = [&](int rank, std::uint64_t number) {
        return static_cast<node_id>(split().firsts[rank] + split().count(rank) * number / batches);
      };
      std::vector<std::uint32_t> words;
      std::vector<std::size_t> sizes(members);
      for (int rank = 0; rank < members; ++rank) {
        if (rank == group().rank()) continue;
        const std::size_t before = words.size();
        write_partial_rows(start(rank, batch), start(rank, batch + 1), words);
        sizes[rank] = words.size() - before;
      }
      ragged<std::uint32_t> incoming;
      group().all_to_all_uneven(words, sizes, incoming);
      merge_rows(start(group().rank(), batch), start(group().rank(), batch + 1), incoming.values, merged);
    }
    return merged;
  }

  /// Collective.
  node_weights weights(std::size_t constraints) {
    node_weights merged{std::vector<std::int64_t>(coarse_.known())};
    for (node_id node = 0; node < fine_.nodes.owned(); ++node) {
      merged.combined[coarse_numbers_[node]] += fine_.weights.combined[node];
    }
    coarse_.reduce_to_owners(std::span{merged.combined}, std::plus{});
    merged.combined.resize(coarse_.owned());
    if (fine_.weights.has_loads()) merge_loads(constraints, merged);
    return merged;
  }

  const node_split& split() const { return coarse_.split(); }

 private:
  process_group& group() const { return fine_.group(); }

  node_split split_by_volume() {
    for (node_id node = 0; node < fine_.nodes.owned(); ++node) volumes_.add(coarse_ids_[node], fine_.arcs.degree(node));
    return volumes_.split(group());
  }

  /// Adds this member's arcs of one coarse node to a table that has room for `more` keys besides.
  void sum_own_arcs(node_id coarse, std::size_t more, weight_table& sums) const {
    for (const node_id node : members_[coarse]) more += fine_.arcs.degree(node);
    sums.prepare(std::min<std::size_t>(more, split().nodes()), split().nodes());
    const node_id* const ids = coarse_ids_.data();
    const std::int64_t round_up = (std::int64_t{1} << weight_shift_) - 1;
    for (std::size_t at = members_.offsets[coarse]; at < members_.offsets[coarse + 1]; ++at) {
      fine_.arcs.prefetch(members_.positions, at, ids);
      fine_.arcs.for_each_arc(members_.positions[at], [&, shift = weight_shift_](node_id to, std::int64_t weight) {
        sums.add(ids[to], (weight + round_up) >> shift);
      });
    }
  }

  /// Builds `count` rows on all threads, and appends them. `fill(row, table)` sums a row and returns its node's ID.
  template <class Fill>
  void build_rows(std::size_t count, adjacency& rows, Fill fill) {
    const std::size_t pieces = work_.team().size() == 1 ? 1 : 4 * work_.team().size();
    std::vector<adjacency> later(pieces);
    work_.team().for_ranges(pieces, 1, [&](std::size_t thread, std::size_t first, std::size_t end) {
      weight_table& sums = work_.table(thread);
      for (std::size_t piece = first; piece < end; ++piece) {
        adjacency& out = piece == 0 ? rows : later[piece];
        for (std::size_t row = count * piece / pieces; row < count * (piece + 1) / pieces; ++row) {
          const node_id self = fill(row, sums);
          sums.drain([&](node_id to, std::int64_t weight) {
            if (to != self) out.add_arc(to, weight);
          });
          out.end_row();
        }
      }
    });
    for (const adjacency& piece : later) {
      for (node_id row = 0; row < piece.rows(); ++row) rows.offsets.push_back(rows.offsets.back() + piece.degree(row));
      rows.targets.insert(rows.targets.end(), piece.targets.begin(), piece.targets.end());
      rows.weights.insert(rows.weights.end(), piece.weights.begin(), piece.weights.end());
    }
  }

  /// For another member's nodes in a range. A row is the node's ID, its degree, its targets, and their weights.
  void write_partial_rows(node_id first_id, node_id end_id, std::vector<std::uint32_t>& words) {
    const auto& ids = coarse_.ids();
    const std::size_t first = std::lower_bound(ids.begin() + coarse_.owned(), ids.end(), first_id) - ids.begin();
    const std::size_t end = std::lower_bound(ids.begin() + coarse_.owned(), ids.end(), end_id) - ids.begin();
    adjacency rows;
    build_rows(end - first, rows, [&](std::size_t row, weight_table& sums) {
      sum_own_arcs(static_cast<node_id>(first + row), 0, sums);
      return ids[first + row];
    });
    for (node_id row = 0; row < rows.rows(); ++row) {
      words.insert(words.end(), {ids[first + row], static_cast<std::uint32_t>(rows.degree(row))});
      for (const auto* values : {rows.targets.data(), rows.weights.data()}) {
        words.insert(words.end(), values + rows.offsets[row], values + rows.offsets[row + 1]);
      }
    }
  }

  void merge_rows(node_id first_id, node_id end_id, const std::vector<std::uint32_t>& words, adjacency& merged) {
    std::vector<node_id> rows;
    std::vector<const std::uint32_t*> starts;
    for (std::size_t at = 0; at < words.size(); at += 2 + 2 * std::size_t{words[at + 1]}) {
      rows.push_back(words[at] - first_id);
      starts.push_back(&words[at + 1]);
    }
    const positions_by_key partial_rows{rows, end_id - first_id};
    build_rows(end_id - first_id, merged, [&](std::size_t row, weight_table& sums) {
      std::size_t arrived = 0;
      for (const node_id partial : partial_rows[row]) arrived += *starts[partial];
      const auto id = static_cast<node_id>(first_id + row);
      sum_own_arcs(id - coarse_.first(), arrived, sums);
      for (const node_id partial : partial_rows[row]) {
        const std::size_t degree = *starts[partial];
        const std::uint32_t* const targets = starts[partial] + 1;
        for (std::size_t arc = 0; arc < degree; ++arc) sums.add(targets[arc], targets[degree + arc]);
      }
      return id;
    });
  }

  void merge_loads(std::size_t constraints, node_weights& merged) {
    weight_table& sums = work_.table();
    sums.prepare(constraints, constraints);
    const auto add = [&](const node_load& load) { sums.add(static_cast<node_id>(load.constraint), load.amount); };
    outbox<node_update<node_load>> out{group()};
    for (node_id coarse = 0; coarse < coarse_.known(); ++coarse) {
      for (const node_id node : members_[coarse]) fine_.weights.for_each_load(node, add);
      const node_id id = coarse_.ids()[coarse];
      sums.drain(
          [&](node_id constraint, std::int64_t amount) { out.add(split().owner(id), {id, {constraint, amount}}); });
    }
    const auto arrived = out.deliver();
    std::vector<node_id> rows(arrived.size());
    std::ranges::transform(arrived, rows.begin(), [&](const auto& each) { return each.node - coarse_.first(); });
    const positions_by_key by_row{rows, coarse_.owned()};
    merged.offsets = {0};
    for (node_id coarse = 0; coarse < coarse_.owned(); ++coarse) {
      for (const node_id at : by_row[coarse]) add(arrived[at].value);
      sums.drain([&](node_id constraint, std::int64_t amount) { merged.loads.push_back({constraint, amount}); });
      merged.offsets.push_back(merged.loads.size());
    }
  }

  const level& fine_;
  workspace& work_;
  int weight_shift_;
  std::vector<node_id> coarse_ids_;  ///< Of each known fine node.
  arc_histogram volumes_;
  std::vector<node_id> coarse_numbers_;  ///< Of each owned fine node, in `coarse_`.
  halo coarse_;                          ///< The coarse nodes that this member owns, or has a part of.
  positions_by_key members_;
};

}  // namespace gangway::detail
