#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/lookup/lookup_service.hpp>

namespace support {

using id_list = std::vector<std::int64_t>;
using partition_list = std::vector<std::uint32_t>;

/// The reference for the lookup service: a random assignment held in memory, with results computed by sorting.
struct plain_graph {
  id_list counts;
  std::uint32_t partitions;
  partition_list owners;
  id_list shuffled;
  id_list nodes_per_partition;

  plain_graph(const id_list& nodes_per_type, std::uint32_t partition_count)
      : counts{nodes_per_type}, partitions{partition_count}, nodes_per_partition(partition_count) {
    std::mt19937 random{partitions};
    for (std::size_t type = 0; type < counts.size(); ++type) {
      // All types but the first are missing from partition 0.
      std::uniform_int_distribution<std::uint32_t> any{type > 0 && partitions > 1 ? 1U : 0U, partitions - 1};
      for (std::int64_t i = 0; i < counts[type]; ++i) owners.push_back(i == 0 ? partitions - 1 : any(random));
    }
    id_list order = all_ids();
    std::ranges::sort(order, {}, [&](std::int64_t id) { return std::pair{owners[id], id}; });
    shuffled.resize(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) shuffled[order[i]] = static_cast<std::int64_t>(i);
    for (const std::uint32_t owner : owners) ++nodes_per_partition[owner];
  }

  id_list all_ids() const {
    id_list ids(owners.size());
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
  }

  /// Higher ranks get larger shares, which are appended in chunks of an odd size.
  gangway::assignment assignment() const {
    gangway::assignment parts{.partitions = partitions};
    for (const std::int64_t count : counts) {
      const std::string name = "t" + std::to_string(parts.types.size());
      parts.types.push_back({.name = name, .count = count, .source = name + ".txt"});
    }
    parts.load = [this](const gangway::assignment::share& mine, gangway::assignment_sink& sink) {
      const gangway::id_range type = gangway::id_ranges(counts)[mine.type];
      const auto cut = [&](std::int64_t i) { return type.begin + type.size() * i * i / mine.of / mine.of; };
      for (std::int64_t id = cut(mine.index); id < cut(mine.index + 1); id += 999) {
        sink.append(std::span{owners}.subspan(id, std::min<std::int64_t>(999, cut(mine.index + 1) - id)));
      }
    };
    return parts;
  }

  bool answered_by(const gangway::lookup_service& service, const id_list& ids) const {
    const partition_list found = service.partitions_of(ids);
    id_list renumbered = ids;
    service.shuffled_ids(renumbered, renumbered);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (found[i] != owners[ids[i]] || renumbered[i] != shuffled[ids[i]]) return false;
    }
    return true;
  }
};

}  // namespace support
