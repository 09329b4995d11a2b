#pragma once

#include <sched.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/api/group_access.hpp>
#include <gangway/lookup/detail/batch_thread_pool.hpp>
#include <gangway/lookup/detail/rpc/remote_lookup.hpp>
#include <gangway/lookup/detail/table/slice_sharing.hpp>
#include <gangway/lookup/detail/table/table_loader.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway {

/// Other threads hold its address, so it stays in place when the service is moved.
struct lookup_service::state {
  state(process_group& group, const assignment& parts, const lookup_options& options)
      : sharers{detail::find_sharers(group, options.share_on_host)},
        table{detail::load_table(group, choose_holders(group, options.replicate), sharers, parts, options.kernel)},
        pool{options.threads > 0 ? options.threads : default_threads(group)} {
    if (!options.replicate && sharers.size() < group.size()) remote.emplace(group, table, options.ids_per_round);
    sharers.on_revoked([this](const error& /*cause*/) { is_revoked = true; });
  }

  process_group& choose_holders(process_group& group, bool replicate) {
    std::array<int, 2> any{replicate, !replicate};
    group.allreduce(any, max);
    if (any[0] == any[1]) detail::fail(errc::mismatch, "lookup_options::replicate must be the same on all members");
    return replicate ? sharers : group;
  }

  static std::size_t default_threads(const process_group& group) {
    cpu_set_t usable;
    if (::sched_getaffinity(0, sizeof usable, &usable) != 0) return 1;
    // More than 16 threads are limited by memory bandwidth, and a container may see far more cores than its quota.
    return std::min<std::size_t>(CPU_COUNT(&usable) / detail::members_on_this_host(group), 16);
  }

  std::uint32_t partitions() const { return table.own->layout().partitions; }

  /// A signed `Result` asks for shuffled IDs, and an unsigned one for partitions.
  template <class Result>
  void look_up(std::span<const std::int64_t> ids, std::span<Result> results) {
    using detail::request_kind;
    constexpr auto kind = std::signed_integral<Result> ? request_kind::shuffled_id : request_kind::partition;
    detail::check_output_size(ids.size(), results.size());
    if (!std::in_range<Result>(partitions() - 1)) {
      detail::fail(errc::invalid_argument, "{} partitions do not fit in {} bits; use a wider output", partitions(),
                   8 * sizeof(Result));
    }
    if (is_revoked) throw error{sharers.failure().value()};
    pool.parallel_for(ids.size(), [&](std::size_t first, std::size_t count) {
      const auto input = ids.subspan(first, count);
      const auto output = results.subspan(first, count);
      if (remote) return remote->look_up(kind, input, output);
      if constexpr (kind == request_kind::partition) {
        table.routes.read_partitions(input, output);
      } else {
        table.routes.read_shuffled_ids(input, output);
      }
    });
  }

  std::atomic<bool> is_revoked = false;
  process_group sharers;
  detail::loaded_table table;
  std::optional<detail::remote_lookup> remote;
  detail::batch_thread_pool pool;
};

GANGWAY_INLINE lookup_service::lookup_service(process_group& group, const assignment& parts,
                                              const lookup_options& options)
    : state_{std::make_unique<state>(group, parts, options)} {}

GANGWAY_INLINE lookup_service::lookup_service(lookup_service&& other) noexcept = default;
GANGWAY_INLINE lookup_service& lookup_service::operator=(lookup_service&& other) noexcept = default;
GANGWAY_INLINE lookup_service::~lookup_service() = default;

GANGWAY_INLINE void lookup_service::partitions_of(std::span<const std::int64_t> ids,
                                                  std::span<std::uint32_t> found) const {
  state_->look_up(ids, found);
}

GANGWAY_INLINE void lookup_service::partitions_of(std::span<const std::int64_t> ids,
                                                  std::span<std::uint16_t> found) const {
  state_->look_up(ids, found);
}

GANGWAY_INLINE void lookup_service::partitions_of(std::span<const std::int64_t> ids,
                                                  std::span<std::uint8_t> found) const {
  state_->look_up(ids, found);
}

GANGWAY_INLINE std::vector<std::uint32_t> lookup_service::partitions_of(std::span<const std::int64_t> ids) const {
  std::vector<std::uint32_t> partitions(ids.size());
  partitions_of(ids, partitions);
  return partitions;
}

GANGWAY_INLINE void lookup_service::shuffled_ids(std::span<const std::int64_t> ids,
                                                 std::span<std::int64_t> shuffled) const {
  state_->look_up(ids, shuffled);
}

GANGWAY_INLINE std::vector<std::int64_t> lookup_service::shuffled_ids(std::span<const std::int64_t> ids) const {
  std::vector<std::int64_t> shuffled(ids.size());
  shuffled_ids(ids, shuffled);
  return shuffled;
}

GANGWAY_INLINE const id_map& lookup_service::ids() const { return state_->table.ids; }

GANGWAY_INLINE std::uint32_t lookup_service::partitions() const { return state_->partitions(); }

GANGWAY_INLINE std::span<const std::int64_t> lookup_service::nodes_per_partition() const {
  return state_->table.nodes_per_partition;
}

GANGWAY_INLINE bool lookup_service::is_local() const { return !state_->remote; }

GANGWAY_INLINE simd lookup_service::kernel() const { return state_->table.routes.index().kernel(); }

GANGWAY_INLINE std::size_t lookup_service::memory_bytes() const { return state_->table.own->memory_bytes(); }

}  // namespace gangway
