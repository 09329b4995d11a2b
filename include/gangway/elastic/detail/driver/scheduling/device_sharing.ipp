#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include <fmt/ranges.h>

#include <gangway/elastic/detail/driver/scheduling/device_sharing.hpp>

namespace gangway::detail::control {

inline bool lists_device(const placing::device_map& devices, const std::string& kind, int index) {
  return devices.contains(kind) && std::ranges::count(devices.at(kind), index) > 0;
}

GANGWAY_INLINE void device_sharing::update_ledger() {
  std::map<std::string, aliases> machines;
  for (auto& [name, host] : hosts_.records) {
    const host_inventory& found = host.hello.inventory;
    if (cluster().has(name)) machines[found.machine.empty() ? ' ' + name : found.machine].push_back(&host);
  }
  for (const auto& [id, machine] : machines) {
    const host_record& first = *machine.front();
    if (machine.size() == 1 && !first.is_divided && !first.hello.inventory.holds_devices) continue;
    divide_devices(machine);
    divide_cpus_and_memory(machine);
  }
}

GANGWAY_INLINE bool device_sharing::confirm(const std::vector<allocation>& taken,
                                            const std::set<std::string>& in_backoff) {
  update_holds(in_backoff);
  std::map<std::string, std::set<std::string>> shared;
  bool must_wait = false;
  for (const allocation& each : taken) {
    host_record& host = hosts_.records.at(each.host);
    for (const auto& [kind, indices] : each.lease.devices) {
      for (const int index : indices) {
        if (!lists_device(host.hello.inventory.contended, kind, index)) continue;
        shared[each.host].insert(fmt::format("{}:{}", kind, index));
      }
    }
    // Share only on a fresh answer: the other job may have ended since the last one.
    if (shared.contains(each.host) && host.unanswered_holds == 0 && !host.delays_scheduling) send_holds(host);
    host.delays_scheduling |= host.unanswered_holds > 0;
    must_wait |= host.unanswered_holds > 0;
  }
  if (must_wait) {
    for (const allocation& each : taken) ledger_.deallocate(each);
    hosts_.is_backing_off = true;  // So that no group forms without these workers.
    return false;
  }
  for (const allocation& each : taken) hosts_.records.at(each.host).delays_scheduling = false;
  for (const auto& [host, devices] : shared) {
    const auto cause = fmt::format("too few devices are free, so this job shares {} with another Gangway job",
                                   fmt::join(devices, ","));
    job_.emit("probe_warning", {{"host", host}, {"cause", cause}});
  }
  return true;
}

GANGWAY_INLINE void device_sharing::update_holds(const std::set<std::string>& in_backoff) {
  for (auto& [name, host] : hosts_.records) {
    if (!host.hello.inventory.holds_devices || !cluster().has(name) || in_backoff.contains(name)) continue;
    placing::device_map used = in_use(host);
    if (used == host.held.devices) continue;
    host.held.devices = std::move(used);
    send_holds(host);
  }
}

GANGWAY_INLINE void device_sharing::send_holds(host_record& host) {
  ++host.unanswered_holds;
  job_.effects.send(host.connection, host.held);
}

GANGWAY_INLINE void device_sharing::on_answer(host_record& host, const device_holds& contended) {
  if (host.unanswered_holds == 0) return;
  if (--host.unanswered_holds == 0 && host.delays_scheduling) hosts_.request_scheduling();
  if (std::exchange(host.hello.inventory.contended, contended.devices) == contended.devices) return;
  bool shares = false;
  for (const auto& [kind, indices] : host.held.devices) {
    for (const int index : indices) shares |= lists_device(contended.devices, kind, index);
  }
  if (!shares) return;
  hosts_.request_scheduling();
  // A placement group keeps its devices between passes, so it must be told to choose again.
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    if (job_.roles[role].total() == 0) ledger_.groups.evict(host.name, ledger_.allocator_of(role).group_id());
  }
}

GANGWAY_INLINE placing::device_map device_sharing::in_use(const host_record& host) const {
  const std::size_t position = cluster().position_of(host.name);
  placing::device_map used;
  for (const pool_summary& pool : host.hello.inventory.pools) {
    const placing::pool* free = cluster().free()[position].find(pool.kind);
    const placing::pool* idle = cluster().idle()[position].find(pool.kind);
    for (int index = 0; free != nullptr && index < std::ssize(free->devices); ++index) {
      if (free->devices[index] < idle->devices[index]) used[pool.kind].push_back(index);
    }
  }
  return used;
}

GANGWAY_INLINE int device_sharing::weight(const host_record& host) const {
  return hosts_.is_eligible(host) ? hosts_.usable().slots_of(host.name) : 0;
}

GANGWAY_INLINE void device_sharing::divide_devices(const aliases& machine) {
  struct offer {
    host_record* host;
    const pool_summary* pool;
    int index;
    bool is_in_use;
  };
  std::map<std::string, std::vector<offer>> by_identity;
  for (host_record* host : machine) {
    const placing::device_map used = in_use(*host);
    for (const pool_summary& pool : host->hello.inventory.pools) {
      for (int index = 0; index < std::ssize(pool.identities); ++index) {
        by_identity[pool.identities[index]].push_back({host, &pool, index, lists_device(used, pool.kind, index)});
      }
    }
  }
  by_identity.erase("");

  std::map<std::string, placing::device_map> withheld;
  for (const auto& [identity, offers] : by_identity) {
    // A device stays with the host that uses it. Of the rest, each host gets a consecutive part.
    auto owner = std::ranges::find(offers, true, &offer::is_in_use);
    if (owner == offers.end()) {
      std::int64_t total = 0;
      for (const offer& each : offers) total += weight(*each.host);
      std::int64_t slot = total * offers.front().index / std::ssize(offers.front().pool->identities);
      owner = offers.begin();
      while (total > 0 && (slot -= weight(*owner->host)) >= 0) ++owner;
    }
    for (const offer& each : offers) {
      if (each.host == owner->host) continue;
      withheld[each.host->name][each.pool->kind].push_back(each.index);
      note_alias(*each.host, *owner->host);
    }
  }
  for (const host_record* host : machine) {
    cluster().restrict_devices(host->name, withheld[host->name], host->hello.inventory.contended);
  }
}

GANGWAY_INLINE void device_sharing::divide_cpus_and_memory(const aliases& machine) {
  for (host_record* host : machine) {
    const host_inventory& found = host->hello.inventory;
    if (found.container.empty()) continue;
    double others = 0;
    for (const host_record* other : machine) {
      if (other == host || other->hello.inventory.container != found.container) continue;
      others += weight(*other);
      note_alias(*host, *other);
    }
    if (!host->is_divided) continue;
    const double part = others == 0 ? 1 : weight(*host) / (weight(*host) + others);
    for (const char* name : {"CPU", "memory"}) {
      const placing::pool* own = cluster().idle()[cluster().position_of(host->name)].find(name);
      if (own == nullptr || !own->devices.empty()) continue;
      cluster().resize(host->name, name, placing::to_units(found.offer.resources.at(name) * part));
    }
  }
}

GANGWAY_INLINE void device_sharing::note_alias(host_record& host, const host_record& other) {
  if (std::exchange(host.is_divided, true) || other.is_divided) return;
  const auto cause = fmt::format("this is the same machine as {}, so the two divide its resources", other.name);
  job_.emit("probe_warning", {{"host", host.name}, {"cause", cause}});
}

}  // namespace gangway::detail::control
