#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include <gangway/elastic/detail/driver/scheduling/role_demand.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>

namespace gangway::detail::control {

/// One round of hiring in a job without resources: workers take the oldest hosts' lowest free slots.
class slot_hiring {
 public:
  slot_hiring(const vacancies& open, host_roll& hosts) : job_{open.job}, open_{open}, hosts_{hosts} {}

  /// Every role gets its minimum before any gets more.
  void fill() {
    for (const bool beyond_minimum : {false, true}) {
      for (std::size_t role = 0; role < job_.roles.size(); ++role) hire(role, open_.count(role, beyond_minimum));
    }
    for (std::size_t role = 0; role < job_.roles.size(); ++role) {
      if (!hosts_.is_resting && open_.under_minimum(role) > 0) open_.make_room([](std::size_t) { return true; });
    }
  }

 private:
  void hire(std::size_t role, std::int64_t count) {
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

  registry& job_;
  const vacancies& open_;
  host_roll& hosts_;
};

}  // namespace gangway::detail::control
