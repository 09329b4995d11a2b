// A partition's halo: the nodes of other partitions that have an edge into it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/dispatch_plan.hpp>
#include <gangway/graph/detail/dispatch/paged_table.hpp>

namespace gangway::detail {

/// Writes `plan.halo_keys(partition)`, and returns the number of them for each node type.
std::vector<std::int64_t> find_halo(const dispatch_plan& plan, std::uint32_t partition);

/// Receives consecutive halo nodes of one type: the position of the first in the halo, and their shuffled IDs.
using halo_visitor = std::function<void(std::size_t type, std::int64_t position, std::span<const std::uint64_t> ids)>;

void for_each_halo_run(const dispatch_plan& plan, std::uint32_t partition, std::int64_t halo_size,
                       const halo_visitor& visit);

/// Turns the keys of a partition's sources into local node numbers.
class local_numbering {
 public:
  /// What is added to the index of an owned node in its type, and to the position of another node in the halo.
  struct bases {
    std::int64_t owned;
    std::int64_t halo;
  };

  /// `plan` must outlive it.
  explicit local_numbering(const dispatch_plan& plan) : plan_{plan} {}

  /// Whether small batches are as fast as large ones.
  bool fits() const;

  /// The keys are of one node type, and each is owned by the partition or in its halo.
  void translate(std::uint32_t partition, std::size_t type, bases added, std::span<std::uint64_t> keys);

 private:
  /// An entry has a bit for each of this many keys. Above those is the position in the halo of the first that is set.
  static constexpr std::uint64_t keys_per_entry = 24;

  std::uint64_t entries() const { return plan_.keys.total() / keys_per_entry + 1; }

  void load(std::uint64_t first, std::span<std::uint64_t> window) const;

  const dispatch_plan& plan_;
  std::uint32_t partition_ = 0;
  std::optional<paged_table<std::uint64_t>> table_;
  large_buffer<std::uint64_t> found_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/halo.ipp>
#endif
