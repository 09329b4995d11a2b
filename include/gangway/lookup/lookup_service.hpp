#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/lookup_options.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway {

/// Finds the partition of any node of a graph, from a table that is distributed over a group's members. The results do
/// not depend on the number of members. To reshard, construct another service on the new group.
///
/// Only construction is collective. Any thread may do lookups at any time, whatever the other members are doing. An ID
/// that does not exist throws `errc::out_of_range`, and the service stays usable. Once the group is revoked, lookups
/// throw its error.
///
/// The destructor does not block, and other members can continue their lookups. If they use messages, this member keeps
/// serving them, and leaving the group waits until they have destroyed their services, up to the group's timeout.
class lookup_service {
 public:
  /// Collective. If any member fails to load its share, all throw the same error, and the group stays usable.
  lookup_service(process_group& group, const assignment& parts, const lookup_options& options = {});
  lookup_service(lookup_service&& other) noexcept;
  lookup_service& operator=(lookup_service&& other) noexcept;
  ~lookup_service();

  /// The partition of each global ID. A narrower output is allowed if every partition number fits in it.
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint32_t> found) const;
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint16_t> found) const;
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint8_t> found) const;
  std::vector<std::uint32_t> partitions_of(std::span<const std::int64_t> ids) const;

  /// Each node's ID after renumbering all nodes by partition, then by global ID. `shuffled` may be `ids` itself.
  void shuffled_ids(std::span<const std::int64_t> ids, std::span<std::int64_t> shuffled) const;
  std::vector<std::int64_t> shuffled_ids(std::span<const std::int64_t> ids) const;

  /// Translates between global IDs and typed IDs.
  const id_map& ids() const;
  std::uint32_t partitions() const;
  std::span<const std::int64_t> nodes_per_partition() const;

  /// Whether this member can read the whole table. Lookups then send no messages, and small batches run at full speed.
  bool is_local() const;

  /// The kernel that finds which member holds an ID.
  simd kernel() const;

  /// The size of the part that this member loaded. Other members on the host share that memory.
  std::size_t memory_bytes() const;

 private:
  struct state;

  std::unique_ptr<state> state_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/lookup_service.ipp>
#endif
