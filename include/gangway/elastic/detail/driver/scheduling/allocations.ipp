#pragma once

#include <algorithm>
#include <utility>

#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE allocations::allocations(driver_state& job) : job_{job}, withheld_(job.roles.size()) {
  for (const role_counters& counters : job.roles) roles_.emplace_back(groups, counters.config);
}

GANGWAY_INLINE void allocations::add_host(const std::string& name, node offer, const host_list& listed) {
  offer.name = name;
  offer.resources[slot_resource] = 0;
  std::size_t position = 0;
  for (const host& earlier : listed) {
    if (earlier.name == name) break;
    if (groups.cluster.has(earlier.name)) position = std::max(position, groups.cluster.position_of(earlier.name) + 1);
  }
  groups.cluster.add(std::move(offer), position);
}

GANGWAY_INLINE void allocations::remove_host(const std::string& name) {
  if (!groups.cluster.has(name)) return;
  groups.cluster.remove(name);
  groups.evict(name);
}

GANGWAY_INLINE void allocations::update_host(const std::string& name, bool is_eligible, int slots) {
  if (!groups.cluster.has(name)) return;
  const std::size_t position = groups.cluster.position_of(name);
  const placing::node_resources& host = groups.cluster.free()[position];
  const bool closes = !is_eligible && !host.is_closed;
  // A successor restores the groups before it knows the slots, which may be fewer than they were.
  const bool had_slots = groups.cluster.idle()[position].find(slot_resource)->free > 0;
  const placing::units free_before = had_slots ? host.find(slot_resource)->free : 0;
  groups.cluster.set_closed(name, !is_eligible);
  groups.cluster.resize(name, slot_resource, std::max(slots, 0) * placing::one);
  if (closes) return groups.evict(name);
  if (host.find(slot_resource)->free >= std::min<placing::units>(free_before, 0)) return;
  for (const role_allocator& each : roles_) groups.evict(name, each.group_id());
}

GANGWAY_INLINE void allocations::reconcile() {
  for (std::size_t role = 0; role < roles_.size(); ++role) {
    if (!job_.roles[role].finished) continue;
    groups.remove(roles_[role].group_id());
    for (const placing::reserved_bundle_id held : std::exchange(withheld_[role], {})) groups.cluster.release(held);
  }
  groups.reconcile();
  for (auto& [id, worker] : job_.workers) {
    if (!by_worker_.contains(id) || !roles_[worker.role].is_grouped() || worker.leave_by) continue;
    const placing::reserved_bundle* held = groups.cluster.find(allocation_of(worker).lease.from);
    if (held == nullptr || !held->is_owned) job_.request_leave(worker, job_.options.grace_period);
  }
}

GANGWAY_INLINE std::vector<allocation> allocations::allocate(std::size_t role, std::int64_t count,
                                                             const std::set<std::string>& excluded) {
  const role_counters& counters = job_.roles[role];
  if (!reserve(role)) return {};
  if (roles_[role].is_grouped() && counters.not_replaced > 0) {
    count = std::min<std::int64_t>(count, roles_[role].group_size() - counters.not_replaced - staying(role));
  }
  if (count <= 0) return {};
  std::vector<placing::node_resources> view = groups.cluster.free();
  for (placing::node_resources& each : view) each.is_closed |= excluded.contains(each.info->name);
  const std::int64_t least = counters.total() == 0 ? std::clamp<std::int64_t>(missing(role), 1, count) : 1;
  return roles_[role].allocate(view, workers_by_node(role), least, count);
}

GANGWAY_INLINE void allocations::restore(const worker_record& worker, std::size_t bundle, placing::device_map devices) {
  assign(worker, roles_[worker.role].restore_allocation(worker.host, bundle, std::move(devices)));
}

GANGWAY_INLINE void allocations::unassign(const worker_record& worker, bool no_replacement) {
  allocation freed = std::move(by_worker_.extract(worker.id).mapped());
  const bool stays_reserved = no_replacement && job_.roles[worker.role].config.max_workers == unlimited &&
                              !roles_[worker.role].is_grouped() && groups.cluster.find(freed.lease.from) != nullptr;
  deallocate(freed);
  freed.lease.amounts.erase(slot_resource);
  if (!stays_reserved) return;
  withheld_[worker.role].push_back(
      groups.cluster.reserve(groups.cluster.position_of(freed.host), freed.lease.amounts, freed.lease.devices));
}

GANGWAY_INLINE void allocations::sort_by_bundle(std::vector<worker_record*>& workers) const {
  for (std::size_t role = 0; role < roles_.size(); ++role) {
    if (!roles_[role].is_grouped()) continue;
    std::ranges::sort(std::ranges::equal_range(workers, role, {}, &worker_record::role), {},
                      [&](const worker_record* each) { return std::pair{allocation_of(*each).bundle, each->id}; });
  }
}

GANGWAY_INLINE int allocations::missing(std::size_t role) const {
  const role_counters& counters = job_.roles[role];
  return counters.finished ? 0 : workers_needed(counters.config, job_.generations == 0) - staying(role);
}

GANGWAY_INLINE placing::solution allocations::explain(std::size_t role) const {
  if (const placing::reservation* group = roles_[role].group()) return {group->status.outcome, group->status.reason};
  const role_allocator& allocator = roles_[role];
  placing::solution idle = allocator.dry_run(groups.cluster.idle(), {}, missing(role) + staying(role));
  if (!idle.placed()) return idle;
  return {placement_outcome::busy,
          allocator.dry_run(groups.cluster.free(), workers_by_node(role), missing(role)).reason};
}

GANGWAY_INLINE bool allocations::fits_after_preemption(std::size_t role) const {
  std::vector<placing::node_resources> view = groups.cluster.free();
  std::vector<int> kept(roles_.size());
  bool frees_any = false;
  for (const auto& [id, worker] : job_.workers) {
    if (worker.role == role || !by_worker_.contains(id) || roles_[worker.role].is_grouped()) continue;
    if (is_staying(worker) && kept[worker.role]++ < workers_needed(job_.roles[worker.role].config, true)) continue;
    const placing::reserved_bundle* held = groups.cluster.find(allocation_of(worker).lease.from);
    if (held != nullptr) view[groups.cluster.position_of(held->node)].give_back(held->amounts, held->devices);
    frees_any = true;
  }
  return frees_any && roles_[role].dry_run(view, workers_by_node(role), missing(role)).placed();
}

GANGWAY_INLINE int allocations::staying(std::size_t role) const {
  const role_counters& counters = job_.roles[role];
  return counters.total() - counters.count(worker_stage::departing) - static_cast<int>(counters.leavers.size());
}

GANGWAY_INLINE std::vector<int> allocations::workers_by_node(std::size_t role) const {
  std::vector<int> held(groups.cluster.free().size());
  for (const auto& [id, worker] : job_.workers) {
    if (worker.role != role || !by_worker_.contains(id) || !is_staying(worker) || !groups.cluster.has(worker.host)) {
      continue;
    }
    ++held[groups.cluster.position_of(worker.host)];
  }
  return held;
}

GANGWAY_INLINE bool allocations::reserve(std::size_t role) {
  try {
    roles_[role].reserve();
  } catch (const error& refused) {
    job_.stop(wire_error::of(refused));
  }
  return !job_.stopping;
}

}  // namespace gangway::detail::control
