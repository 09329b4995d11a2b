#pragma once

#include <gangway/elastic/detail/driver/scheduling/slot_scheduler.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void slot_hiring::fill() {
  for (const bool beyond_minimum : {false, true}) {
    for (std::size_t role = 0; role < job_.roles.size(); ++role) hire(role, open_.count(role, beyond_minimum));
  }
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    if (!hosts_.is_resting && open_.under_minimum(role) > 0) open_.make_room([](std::size_t) { return true; });
  }
}

GANGWAY_INLINE void slot_hiring::hire(std::size_t role, std::int64_t count) {
  if (count <= 0) return;
  const std::set<int> ranks_in_use = open_.ranks_in_use(role);
  int rank = 0;
  for (const auto& [name, slots] : hosts_.usable().hosts()) {
    host_record& host = hosts_.named(name);
    for (int slot = 0; slot < slots && count > 0; ++slot) {
      if (host.slots.contains(slot)) continue;
      if (!hosts_.is_open(host)) break;
      while (ranks_in_use.contains(rank)) ++rank;
      worker_record& worker = job_.enrol(role, name, slot, rank++);
      host.slots[slot] = worker.id;
      if (host.agent == 0) hosts_.summon(host, std::nullopt);
      open_.on_hired(worker);
      --count;
    }
  }
}

}  // namespace gangway::detail::control
