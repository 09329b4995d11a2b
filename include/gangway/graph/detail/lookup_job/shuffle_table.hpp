#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/partition_book.hpp>

namespace gangway::detail {

/// The node or edge types of a partition book, as a dataset would have them. Node types that `dispatch` found
/// renumbered get the user's IDs.
std::vector<dataset::node_type> types_of_book(const std::filesystem::path& config, const partition_map& book,
                                              bool edges);

/// Translates between shuffled and global IDs. Each pipeline orders a partition's nodes in its own way, so this reads
/// the IDs that were stored with the partitions. It takes 8 bytes for each ID, and as much again to go from global IDs.
class shuffle_table {
 public:
  shuffle_table(const std::filesystem::path& config, const partition_map& book, bool edges, const id_map& global_ids);

  void to_global(std::span<std::int64_t> shuffled) const;
  void to_shuffled(std::span<std::int64_t> global);

 private:
  std::filesystem::path config_;
  std::vector<std::int64_t> global_;    ///< By shuffled ID.
  std::vector<std::int64_t> shuffled_;  ///< By global ID, once it is needed.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/shuffle_table.ipp>
#endif
