#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>

namespace gangway {

/// One worker's host and ranks, as Horovod defines them.
struct slot {
  std::string hostname;
  int rank = 0;
  int local_rank = 0;  ///< Its index on its host.
  int cross_rank = 0;  ///< Its host's index among those that have this local rank.
  int size = 0;
  int local_size = 0;  ///< The number of workers on its host, which may be fewer than the host's slots.
  int cross_size = 0;  ///< The number of hosts that have this local rank.

  friend bool operator==(const slot&, const slot&) = default;
};

namespace detail {

/// The slots of workers whose hosts are already chosen. A host's ranks need not be consecutive.
std::vector<slot> slots_for(std::span<const std::string> host_of_each_rank);

/// Throws `errc::job_failed` if the hosts have fewer slots than `needed`.
void require_slots(const host_list& hosts, int needed);

}  // namespace detail

/// Fills the hosts in order, one rank per slot, up to `max_workers`. Fewer than `min_workers` is `errc::job_failed`.
std::vector<slot> assign_slots(const host_list& hosts, int min_workers, std::optional<int> max_workers = std::nullopt);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/slots.ipp>
#endif
