#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/text/integer_table.hpp>
#include <gangway/graph/detail/io/limits.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/detail/partition_limit.hpp>

namespace gangway::detail {

/// A text file with the partition of one node on each line.
struct partition_list {
  std::filesystem::path path;
  std::uint32_t partitions = max_partitions;
  std::string name = path.string();  ///< What messages call it.
  /// As DGL does in its folder. In a lone file, no declared count would expose rows of `node partition`.
  bool ignore_after_space = false;

  text_table<1> open() const;

  /// Passes the rows of one piece to `visit`, in the narrowest type that holds them.
  template <class Visit>
  void read(piece part, Visit visit) const {
    if (partitions <= 256) return open().read<std::uint8_t>(part, visit);
    if (partitions <= 65536) return open().read<std::uint16_t>(part, visit);
    open().read<std::uint32_t>(part, visit);
  }

  /// For a type whose nodes start at `first_row`.
  assignment::node_type describe(const dataset::node_type& type, std::int64_t first_row = 0) const;
};

piece piece_of(const assignment::share& mine);

void check_types_times_partitions(const dataset& graph, std::uint32_t partitions);

/// The partitioning in one file, with a row for each global ID.
assignment read_one_list(const dataset& graph, partition_list list);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/text/partition_list.ipp>
#endif
