#pragma once

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/driver/scheduling/resource_scheduler.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE resource_scheduler::resource_scheduler(const role_demand& demand, host_table& hosts, allocations& ledger)
    : job_{demand.job}, demand_{demand}, hosts_{hosts}, ledger_{ledger} {}

GANGWAY_INLINE void resource_scheduler::run() {
  if (!update_hosts()) return;
  // A gang is placed all at once, after the previous gang has freed its resources.
  const auto has_departing = [](const role_counters& each) { return each.count(worker_stage::departing) > 0; };
  if (demand_.is_gang && std::ranges::any_of(job_.roles, has_departing)) return;
  const auto excluded = hosts_in_backoff();
  if (!excluded) return;

  const auto is_ungrouped = [&](std::size_t role) { return !ledger_.allocator_of(role).is_grouped(); };
  std::vector<std::size_t> roles(job_.roles.size());
  std::iota(roles.begin(), roles.end(), 0);
  std::ranges::sort(roles, {}, [&](std::size_t role) {
    return std::tuple{is_ungrouped(role), !asks_for_placement(job_.roles[role].config.placement), role};
  });
  // A single role is placed in one step, which packs better than placing its minimum first.
  for (const std::size_t role : roles) {
    if (!schedule(role, demand_.count(role, roles.size() == 1), *excluded)) return;
  }
  const bool must_preempt = std::ranges::any_of(roles, [&](std::size_t role) {
    return demand_.under_minimum(role) > 0 && ledger_.missing(role) > 0 && ledger_.fits_after_preemption(role);
  });
  if (must_preempt && !hosts_.is_backing_off) demand_.preempt_one(is_ungrouped);
  for (const std::size_t role : roles) {
    if (!must_preempt && roles.size() > 1 && !schedule(role, demand_.count(role), *excluded)) return;
    update_pending_reason(role);
  }
  sharing_.update_holds(*excluded);
  if (std::ranges::none_of(roles, [&](std::size_t role) { return demand_.count(role) > 0; })) {
    hosts_.is_backing_off = false;
  }
}

GANGWAY_INLINE bool resource_scheduler::update_hosts() {
  constexpr duration probe_timeout = std::chrono::seconds{5};
  bool is_done = true;
  for (const auto& [name, slots] : hosts_.usable().hosts()) {
    host_record& host = hosts_.find_or_add(name);
    if (slots == 0 || job_.stopping || job_.draining) continue;
    if (const auto opens = std::max(host.backoff_until, host.cordoned_until); opens > job_.now) {
      hosts_.request_scheduling_by(opens);
    } else if (host.agent == 0) {
      resource_map configured;
      for (const node* given : node_overrides(job_.options, name)) {
        for (const auto& [resource, amount] : given->resources) configured[resource] = amount;
      }
      hosts_.launch_agent(host, std::move(configured));
    }
    if (job_.generations > 0 || host.agent == 0 || host.connection != 0 ||
        job_.now >= host.agent_started_at + probe_timeout) {
      continue;
    }
    hosts_.request_scheduling_by(host.agent_started_at + probe_timeout);
    is_done = false;
  }
  for (const auto& [name, host] : hosts_.records) {
    ledger_.update_host(name, hosts_.is_eligible(host), hosts_.usable().slots_of(name) - host.retired_slots());
  }
  sharing_.update_ledger();
  ledger_.reconcile();
  return is_done;
}

GANGWAY_INLINE std::optional<std::set<std::string>> resource_scheduler::hosts_in_backoff() {
  std::set<std::string> excluded;
  for (const auto& [name, host] : hosts_.records) {
    if (!hosts_.is_eligible(host) || host.connection == 0 || hosts_.can_schedule_now(host)) continue;
    if (host.backoff_until - job_.now <= std::chrono::seconds{1}) return std::nullopt;
    excluded.insert(name);
  }
  return excluded;
}

GANGWAY_INLINE bool resource_scheduler::schedule(std::size_t role, std::int64_t count,
                                                 const std::set<std::string>& excluded) {
  if (count <= 0) return true;
  std::vector<allocation> taken = ledger_.allocate(role, count, excluded);
  if (taken.empty()) return true;
  if (!sharing_.confirm(taken, excluded)) return false;
  const std::set<int> ranks_in_use = demand_.ranks_in_use(role);
  std::vector<worker_record*> scheduled;
  for (int rank = 0; allocation & each : taken) {
    host_record& host = hosts_.records.at(each.host);
    int slot = 0;
    while (host.slots.contains(slot)) ++slot;
    if (slot >= hosts_.usable().slots_of(host.name)) {  // A worker that lost its bundle still has the slot.
      ledger_.deallocate(each);
      continue;
    }
    while (ranks_in_use.contains(rank)) ++rank;
    worker_record& worker = *scheduled.emplace_back(&job_.workers.add(role, host.name, slot, rank++, job_.now));
    host.slots[slot] = worker.id;
    ledger_.assign(worker, std::move(each));
  }
  // Start them only after all are allocated, because each one sees the others' devices.
  for (worker_record* worker : scheduled) demand_.on_scheduled(*worker);
  return true;
}

GANGWAY_INLINE void resource_scheduler::update_pending_reason(std::size_t role) {
  role_counters& counters = job_.roles[role];
  counters.pending_reason.clear();
  if (demand_.under_minimum(role) <= 0 || ledger_.missing(role) <= 0) return;
  placing::solution why = ledger_.explain(role);
  counters.pending_reason = std::move(why.reason);
  const auto has_reported = [&](const host& each) {
    return each.slots == 0 || hosts_.records.at(each.name).connection != 0;
  };
  const bool cannot_fit = why.outcome == placement_outcome::never || why.outcome == placement_outcome::budget_spent;
  if (!cannot_fit || counters.config.placement.waits_for_hosts || job_.generations > 0 || counters.not_replaced > 0) {
    return;
  }
  if (!std::ranges::all_of(hosts_.usable().hosts(), has_reported)) return;
  job_.stop(wire_error{errc::job_failed,
                       fmt::format("role {} cannot be placed: {}", counters.config.name, counters.pending_reason)});
}

}  // namespace gangway::detail::control
