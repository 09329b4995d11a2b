#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <sched.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/detail/helper_threads.hpp>
#include <gangway/lookup/detail/rpc/remote_lookup.hpp>
#include <gangway/lookup/detail/table/table_loader.hpp>
#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway {

struct lookup_options {
  /// The most IDs that a thread sends at a time, which bounds the memory of a call. From 1 to this default.
  std::size_t ids_per_round = detail::question_format::most_ids;
  simd kernel = best_simd();
  /// Each host loads a whole table, so that no lookup leaves it. The same on all members.
  bool replicate = false;
  /// Whether the members on a host read each other's tables. If one says no, they ask each other as if far apart.
  bool share_on_host = true;
  /// How many threads share a large batch, counting the caller. 0 divides the usable cores among the host's members,
  /// and takes at most 16.
  std::size_t threads = 0;
};

/// Which partition each node of a graph is in, when that follows no pattern: a table, spread over a group's members.
/// The answers do not depend on the number of members. To reshard, construct another on the new group.
///
/// Only construction is collective. Any thread may look up at any time, whatever the other members are doing. An ID
/// that does not exist is an `errc::out_of_range`, and harms nothing. Once the group has broken, lookups throw its
/// error.
///
/// Destroying a service does not wait, and takes nothing from members that still ask. If they have to ask this member,
/// it goes on answering, and its leaving the group waits until they have destroyed theirs, for the group's timeout.
class lookup_service {
 public:
  /// Collective. If any member fails to load its share, all throw the same error, and the group stays usable.
  lookup_service(process_group& group, const assignment& parts, const lookup_options& options = {});

  /// The partition of each global ID. The narrower outputs are for partitions that all fit them.
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint32_t> found) const { look_up(ids, found); }
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint16_t> found) const { look_up(ids, found); }
  void partitions_of(std::span<const std::int64_t> ids, std::span<std::uint8_t> found) const { look_up(ids, found); }
  std::vector<std::uint32_t> partitions_of(std::span<const std::int64_t> ids) const;

  /// The ID that each node gets when all are renumbered in order of partition, and within one of global ID.
  /// `shuffled` may be `ids` itself.
  void shuffled_ids(std::span<const std::int64_t> ids, std::span<std::int64_t> shuffled) const;
  std::vector<std::int64_t> shuffled_ids(std::span<const std::int64_t> ids) const;

  /// Between global IDs and typed ones.
  const id_map& ids() const { return self_->table.ids; }
  std::uint32_t partitions() const { return self_->table.own->layout().partitions; }
  std::span<const std::int64_t> nodes_per_partition() const { return self_->table.nodes_per_partition; }

  /// Whether the whole table is in this member's memory, so that a lookup sends nothing and small batches cost no more.
  bool is_local() const { return !self_->remote; }

  /// The kernel that finds which member holds an ID.
  simd kernel() const { return self_->table.routes.index().kernel(); }

  /// The size of the part that this member loaded. Its neighbours read the same memory.
  std::size_t memory_bytes() const { return self_->table.own->memory_bytes(); }

 private:
  /// Other threads know its address, so it stays put when the service is moved.
  struct state {
    state(process_group& group, const assignment& parts, const lookup_options& options);

    process_group& holders(process_group& group, bool replicate);

    static std::size_t share_of_cores(const process_group& group);

    std::atomic<bool> broken = false;
    process_group sharers;
    detail::loaded_table table;
    std::optional<detail::remote_lookup> remote;
    detail::helper_threads helpers;
  };

  /// Signed results are shuffled IDs, and unsigned ones partitions.
  template <class Result>
  void look_up(std::span<const std::int64_t> ids, std::span<Result> results) const {
    constexpr auto asked = std::signed_integral<Result> ? detail::question::shuffled_id : detail::question::partition;
    detail::check_room(ids.size(), results.size());
    if (!std::in_range<Result>(partitions() - 1)) {
      detail::fail(errc::invalid_argument, "{} partitions do not fit in {} bits", partitions(), 8 * sizeof(Result));
    }
    if (self_->broken) throw error{self_->sharers.failure().value()};
    self_->helpers.share_out(ids.size(), [&](std::size_t first, std::size_t count) {
      const auto some = ids.subspan(first, count);
      const auto room = results.subspan(first, count);
      if (self_->remote) return self_->remote->ask(asked, some, room);
      if constexpr (asked == detail::question::partition) {
        self_->table.routes.read_partitions(some, room);
      } else {
        self_->table.routes.read_shuffled_ids(some, room);
      }
    });
  }

  std::unique_ptr<state> self_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/lookup_service.ipp>
#endif
