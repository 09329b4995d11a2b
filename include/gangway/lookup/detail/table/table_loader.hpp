#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/detail/table/router.hpp>
#include <gangway/lookup/detail/table/slice_sharing.hpp>
#include <gangway/lookup/detail/table/slice_writer.hpp>
#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/partition_limit.hpp>

// How the members of a group build a lookup service's table. Each keeps what its loader gave it, so no entry travels.
// The *holders* are those among whom one copy of the table is divided: the whole group, or those on one host.

namespace gangway::detail {

/// Checks one share on its way into the slice.
class share_sink final : public assignment_sink {
 public:
  share_sink(slice_writer& slice, const assignment::node_type& type, std::uint32_t partitions);

  void append(std::span<const std::uint8_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint16_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint32_t> partitions) override { take(partitions); }

  void append_run(std::uint32_t partition, std::int64_t count) override;

  std::int64_t nodes() const { return nodes_; }

 private:
  template <class Partition>
  void take(std::span<const Partition> partitions) {
    if (!admit(std::ssize(partitions)) || slice_.append(partitions)) return;
    refuse(*std::ranges::find_if(partitions, [&](std::uint32_t each) { return each >= partitions_; }));
  }

  /// A surplus is counted, for the error that follows, but not stored.
  bool admit(std::int64_t count);

  [[noreturn]] void refuse(std::uint32_t partition) const;

  slice_writer& slice_;
  const assignment::node_type& type_;
  std::uint32_t partitions_;
  std::int64_t nodes_ = 0;
};

struct loaded_table {
  id_map ids;
  std::shared_ptr<const table_slice> own;
  router routes;
  std::vector<std::int64_t> nodes_per_partition;
};

/// Collective over `group`. `holders` is either that or `sharers`.
loaded_table load_table(process_group& group, process_group& holders, process_group& sharers, const assignment& parts,
                        simd kernel);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/table/table_loader.ipp>
#endif
