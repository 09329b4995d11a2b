#pragma once

#include <set>

#include <gangway/elastic/detail/driver/scheduling/slot_scheduler.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void slot_scheduler::run() {
  for (const bool beyond_minimum : {false, true}) {
    for (std::size_t role = 0; role < job_.roles.size(); ++role) schedule(role, demand_.count(role, beyond_minimum));
  }
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    if (!hosts_.is_backing_off && demand_.under_minimum(role) > 0) {
      demand_.preempt_one([](std::size_t) { return true; });
    }
  }
}

GANGWAY_INLINE void slot_scheduler::schedule(std::size_t role, std::int64_t count) {
  if (count <= 0) return;
  const std::set<int> ranks_in_use = demand_.ranks_in_use(role);
  int rank = 0;
  for (const auto& [name, slots] : hosts_.usable().hosts()) {
    host_record& host = hosts_.find_or_add(name);
    for (int slot = 0; slot < slots && count > 0; ++slot) {
      if (host.slots.contains(slot)) continue;
      if (!hosts_.can_schedule_now(host)) break;
      while (ranks_in_use.contains(rank)) ++rank;
      worker_record& worker = job_.workers.add(role, name, slot, rank++, job_.now);
      host.slots[slot] = worker.id;
      if (host.agent == 0) hosts_.launch_agent(host, std::nullopt);
      demand_.on_scheduled(worker);
      --count;
    }
  }
}

}  // namespace gangway::detail::control
