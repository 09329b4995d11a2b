#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/import/synthesis.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/progress.hpp>
#include <gangway/lookup/detail/partition_limit.hpp>

namespace gangway {

struct partition_options {
  std::uint32_t partitions = 0;
  std::uint64_t seed = 0;
  progress_callback on_progress;
};

namespace detail {

/// Partitions are dealt out like cards rather than drawn for each node, so their sizes differ by one at most, in all
/// and within each type. DGL's pipeline fails on a partition that lacks a type, and drawing leaves that to chance.
template <class FileOf>
void deal_partitions(const dataset& graph, const partition_options& options, FileOf file_of) {
  const std::uint64_t largest_deck = std::max<std::uint64_t>(options.partitions, 1 << 16);
  const std::uint64_t nodes = graph.nodes();
  portable_random random{options.seed};
  std::vector<std::uint32_t> deck;
  std::uint64_t dealt = 0;
  for (const auto& type : graph.node_types) {
    atomic_file& file = file_of(type);
    for (std::uint64_t left = type.count; left > 0; left -= deck.size()) {
      deck.resize(std::min(left, largest_deck));
      for (std::size_t card = 0; card < deck.size(); ++card) {
        deck[card] = static_cast<std::uint32_t>(dealt++ % options.partitions);
        std::swap(deck[card], deck[random.below(card + 1)]);
      }
      for (const auto partition : deck) write_number(file, partition, '\n');
      tell_progress(options.on_progress, {"Partitioning", dealt, nodes});
    }
    file.flush();
  }
}

}  // namespace detail

/// Writes a random partitioning of `graph` into `folder`, in place of an earlier one but of no other file; or, for `-`,
/// to the standard output as `gpmetis` would write it. Sizes differ by one node at most, also within each type. A seed
/// always gives the same.
void partition_randomly(const dataset& graph, const std::filesystem::path& folder, const partition_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/random_partition.ipp>
#endif
