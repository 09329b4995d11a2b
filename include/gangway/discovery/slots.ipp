#pragma once

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/for_each.hpp>
#include <range/v3/view/repeat_n.hpp>
#include <range/v3/view/take.hpp>

#include <gangway/core/detail/fail.hpp>
#include <gangway/discovery/slots.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<slot> slots_for(std::span<const std::string> host_of_each_rank) {
  const int size = static_cast<int>(host_of_each_rank.size());
  std::unordered_map<std::string_view, std::size_t> host_numbers;
  std::vector<std::vector<int>> ranks_by_host;
  for (int rank = 0; rank < size; ++rank) {
    const auto [found, is_new] = host_numbers.try_emplace(host_of_each_rank[rank], ranks_by_host.size());
    if (is_new) ranks_by_host.emplace_back();
    ranks_by_host[found->second].push_back(rank);
  }
  std::vector<slot> slots(size);
  std::vector<int> hosts_with_local_rank(size);
  for (const auto& ranks : ranks_by_host) {
    for (int local_rank = 0; const int rank : ranks) {
      slots[rank] = {.hostname = host_of_each_rank[rank],
                     .rank = rank,
                     .local_rank = local_rank,
                     .cross_rank = hosts_with_local_rank[local_rank]++,
                     .size = size,
                     .local_size = static_cast<int>(ranks.size())};
      ++local_rank;
    }
  }
  for (slot& each : slots) each.cross_size = hosts_with_local_rank[each.local_rank];
  return slots;
}

GANGWAY_INLINE void require_slots(const host_list& hosts, int needed) {
  if (total_slots(hosts) >= needed) return;
  fail(errc::job_failed, "{} {} needed, but the hosts have {}", needed, needed == 1 ? "slot is" : "slots are",
       total_slots(hosts));
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE std::vector<slot> assign_slots(const host_list& hosts, int min_workers, std::optional<int> max_workers) {
  namespace views = ranges::views;
  detail::check_hosts(hosts);
  const int most = max_workers.value_or(detail::max_slots);
  if (min_workers < 0 || most < min_workers) {
    detail::fail(errc::invalid_argument, "assign_slots needs 0 <= min_workers <= max_workers, but they are {} and {}",
                 min_workers, most);
  }
  detail::require_slots(hosts, min_workers);
  const auto name_for_each_slot = [](const host& each) { return views::repeat_n(each.name, each.slots); };
  return detail::slots_for(hosts | views::for_each(name_for_each_slot) | views::take(most) | ranges::to<std::vector>());
}

}  // namespace gangway
