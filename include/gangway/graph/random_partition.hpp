#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <vector>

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

inline void refuse_to_replace_other_files(const dataset& graph, const std::filesystem::path& folder) {
  if (is_taken(partition_meta_in(folder))) return;
  for (const auto& type : graph.node_types) {
    if (const auto file = partition_file_in(folder, type); is_taken(file)) {
      fail(errc::invalid_argument, "{} has no partition_meta.json beside it; move it, or choose a new folder",
           file.string());
    }
  }
}

}  // namespace detail

/// Writes a random partitioning of `graph` into `folder`, in place of an earlier one but of no other file; or, for `-`,
/// to the standard output as `gpmetis` would write it. Sizes differ by one node at most, also within each type. A seed
/// always gives the same.
inline void partition_randomly(const dataset& graph, const std::filesystem::path& folder,
                               const partition_options& options) {
  if (options.partitions < 1 || options.partitions > detail::max_partitions) {
    detail::fail(errc::invalid_argument, "there can be 1 to {} partitions, not {}", detail::max_partitions,
                 options.partitions);
  }
  if (folder == "-") {
    detail::atomic_file all{folder};
    return detail::deal_partitions(graph, options, [&](const auto& /*type*/) -> auto& { return all; });
  }
  detail::refuse_to_replace_other_files(graph, folder);
  const detail::output_folder target{folder};
  target.expect_room(2 * graph.nodes());
  std::deque<detail::atomic_file> files;
  detail::deal_partitions(graph, options, [&](const auto& type) -> auto& {
    return files.emplace_back(detail::partition_file_in(folder, type));
  });
  detail::atomic_file meta{detail::partition_meta_in(folder)};
  meta.write(fmt::format(R"({{"algo_name": "random", "num_parts": {}, "version": "1.0.0"}})"
                         "\n",
                         options.partitions));
  meta.flush();

  detail::withdraw(detail::partition_meta_in(folder));
  for (auto& file : files) file.commit();
  meta.commit();
}

}  // namespace gangway
