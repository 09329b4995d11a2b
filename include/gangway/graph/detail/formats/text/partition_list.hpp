#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/list_file.hpp>
#include <gangway/graph/limits.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/partition_limit.hpp>

namespace gangway::detail {

/// A file with the partition of one node in each row.
struct partition_list {
  std::filesystem::path path;
  std::uint32_t partitions = max_partitions;
  std::string name = path.string();  ///< Used in messages.
  /// Set for the files of a DGL folder, to match DGL. A single file declares no partition count, so rows of
  /// `node partition` would be misread there without any error.
  bool ignore_after_space = false;
  /// The number that a single file gives to the first partition: 0 or 1. If it is not given, the file must show it.
  std::optional<std::uint32_t> first;
  /// The decompressed copy of a compressed file, once it has been opened.
  std::shared_ptr<std::optional<input_file>> copy = std::make_shared<std::optional<input_file>>();

  list_file open() const;

  /// Passes the rows of one split to `visit`, counted from 0, in the narrowest type that holds them.
  template <class Visit>
  void read(even_split part, Visit visit) const {
    if (first == 1) {
      std::vector<std::uint32_t> from_zero;
      return open().read<std::uint32_t>(part, [&](auto rows) {
        from_zero.assign(rows.begin(), rows.end());
        for (std::uint32_t& row : from_zero) --row;
        visit(std::span<const std::uint32_t>{from_zero});
      });
    }
    if (partitions <= 256) return open().read<std::uint8_t>(part, visit);
    if (partitions <= 65536) return open().read<std::uint16_t>(part, visit);
    open().read<std::uint32_t>(part, visit);
  }

  /// Describes a node type whose nodes start at `first_row` of this file.
  assignment::node_type describe(const dataset::node_type& type, std::int64_t first_row = 0) const;
};

/// The files of a DGL partition folder.
std::filesystem::path partition_meta_in(const std::filesystem::path& folder);
std::filesystem::path partition_file_in(const std::filesystem::path& folder, const dataset::node_type& type);

even_split split_of(const assignment::share& mine);

void check_types_times_partitions(const dataset& graph, std::uint32_t partitions);

/// Opens a partitioning that is one file, with a row for each global ID.
assignment read_partition_list(const dataset& graph, partition_list list);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/text/partition_list.ipp>
#endif
