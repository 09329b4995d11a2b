#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/lookup/detail/table/slice_sharing.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway {

GANGWAY_INLINE lookup_service::lookup_service(process_group& group, const assignment& parts,
                                              const lookup_options& options)
    : self_{std::make_unique<state>(group, parts, options)} {}

GANGWAY_INLINE std::vector<std::uint32_t> lookup_service::partitions_of(std::span<const std::int64_t> ids) const {
  std::vector<std::uint32_t> partitions(ids.size());
  partitions_of(ids, partitions);
  return partitions;
}

GANGWAY_INLINE void lookup_service::shuffled_ids(std::span<const std::int64_t> ids,
                                                 std::span<std::int64_t> shuffled) const {
  look_up(ids, shuffled);
}

GANGWAY_INLINE std::vector<std::int64_t> lookup_service::shuffled_ids(std::span<const std::int64_t> ids) const {
  std::vector<std::int64_t> shuffled(ids.size());
  shuffled_ids(ids, shuffled);
  return shuffled;
}

GANGWAY_INLINE lookup_service::state::state(process_group& group, const assignment& parts,
                                            const lookup_options& options)
    : sharers{detail::find_sharers(group, options.share_on_host)},
      table{detail::load_table(group, holders(group, options.replicate), sharers, parts, options.kernel)},
      helpers{options.threads > 0 ? options.threads : share_of_cores(group)} {
  if (!options.replicate && sharers.size() < group.size()) remote.emplace(group, table, options.ids_per_round);
  sharers.on_revoked([this](const error& /*cause*/) { broken = true; });
}

GANGWAY_INLINE process_group& lookup_service::state::holders(process_group& group, bool replicate) {
  std::array<int, 2> any{replicate, !replicate};
  group.allreduce(any, max);
  if (any[0] == any[1]) detail::fail(errc::mismatch, "some members would replicate the table, and others not");
  return replicate ? sharers : group;
}

GANGWAY_INLINE std::size_t lookup_service::state::share_of_cores(const process_group& group) {
  cpu_set_t usable;
  if (::sched_getaffinity(0, sizeof usable, &usable) != 0) return 1;
  // More would only queue for memory, and a container may see far more cores than it has time on.
  return std::min<std::size_t>(CPU_COUNT(&usable) / detail::communicator_of(group).group().neighbours.ranks.size(), 16);
}

}  // namespace gangway
