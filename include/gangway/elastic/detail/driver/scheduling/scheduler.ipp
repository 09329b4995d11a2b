#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/driver/scheduling/device_assignment.hpp>
#include <gangway/elastic/detail/driver/scheduling/resource_scheduler.hpp>
#include <gangway/elastic/detail/driver/scheduling/scheduler.hpp>
#include <gangway/elastic/detail/driver/scheduling/slot_scheduler.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE scheduler::scheduler(driver_state& job, std::uint64_t seed) : hosts{job, seed}, job_{job} {
  if (has_resources(job.options)) ledger.emplace(job);
}

GANGWAY_INLINE void scheduler::register_agent(host_record& host, connection_id connection, const agent_hello& hello) {
  hosts.register_agent(host, connection, hello);
  if (ledger) return add_to_ledger(host);
  if (!gang_mode) hosts.for_workers(host, [&](worker_record& worker) { start(worker); });
}

GANGWAY_INLINE void scheduler::start(worker_record& worker, std::optional<rank_env> environment) {
  if (worker.stage != worker_stage::queued || hosts.of(worker).connection == 0) return;
  worker.agent_connection = hosts.of(worker).connection;
  hosts.of(worker).free_ports.clear();
  worker.scheduled_at = worker.last_heard = job_.now;
  job_.workers.set_stage(worker, worker_stage::starting);
  start_worker request{worker.id, job_.roles[worker.role].config.name, *worker.slot, std::move(environment)};
  if (ledger) worker.devices = request.assigned_devices.emplace(devices_for(worker, request.ranks.has_value())).devices;
  if (ledger) request.bundle = ledger->allocation_of(worker).bundle;
  // Once its ID is in the record, no successor gives that to another worker.
  job_.saves.after_saving([this, request = std::move(request)]() mutable {
    worker_record* started = job_.workers.find(request.worker);
    if (started == nullptr) return;
    if (started->stage == worker_stage::departing) return job_.workers.mark_gone(*started);
    started->last_heard = job_.now;
    job_.effects.send(started->agent_connection, std::move(request));
  });
}

GANGWAY_INLINE void scheduler::restore_allocation(worker_record& worker, const start_worker& order) {
  if (!ledger) return;
  worker.devices = order.assigned_devices.value_or(device_assignment{}).devices;
  placing::device_map devices;
  for (const worker_device& each : worker.devices) devices[each.kind].push_back(each.index);
  ledger->restore(worker, order.bundle, std::move(devices));
}

GANGWAY_INLINE void scheduler::on_agent_lost(host_record& host, const std::string& why) {
  job_.emit("agent_lost", {{"host", host.name}, {"pid", host.hello.pid}, {"cause", why}});
  if (host.connection != 0) host.agent_lost_at = job_.now;
  hosts.for_workers(host, [&](worker_record& worker) {
    job_.workers.mark_gone(worker);
    job_.drop(worker, "was lost with its agent, which " + why, "agent_lost");
  });
  dismiss_agent(host);
  if (!ledger) return;
  hosts.request_scheduling();
  // No worker failure will be counted against this host. Count one here, or its agent would restart in a tight loop.
  if (host.is_empty() && !job_.stopping) hosts.record_failure(host, {{}, host.agent_started_at});
}

GANGWAY_INLINE void scheduler::free_slot(const worker_record& worker, bool no_replacement) {
  if (ledger) ledger->unassign(worker, no_replacement);
  job_.roles[worker.role].not_replaced += no_replacement ? 1 : 0;
  if (no_replacement && !is_grouped(worker.role)) {
    hosts.of(worker).slots[*worker.slot] = 0;
  } else {
    hosts.of(worker).slots.erase(*worker.slot);
  }
  hosts.request_scheduling();
}

GANGWAY_INLINE void scheduler::tick(bool send_heartbeats) {
  hosts.end_cooldowns();
  for (auto& [name, host] : hosts.records) {
    if (host.agent == 0) continue;
    if (host.connection == 0 && job_.saves.is_holding()) host.last_heard = job_.now;  // Its start may be held back.
    const duration limit = host.connection != 0 ? job_.options.heartbeat_timeout : job_.options.start_timeout;
    if (job_.now - host.last_heard >= limit) {
      on_agent_lost(host, fmt::format("sent nothing for {:g} s", in_seconds(limit)));
    }
    if (send_heartbeats) job_.effects.send(host.connection, heartbeat{.is_gang = gang_mode});
  }
}

GANGWAY_INLINE void scheduler::reconcile() {
  if (!hosts.begin_scheduling()) return;
  const role_demand demand{job_, gang_mode, [this](worker_record& worker) {
                             if (!gang_mode) start(worker);
                           }};
  ledger ? resource_scheduler{demand, hosts, *ledger}.run() : slot_scheduler{demand, hosts}.run();
  for (auto& [name, host] : hosts.records) {
    if (!hosts.is_eligible(host) && host.is_empty()) dismiss_agent(host);
  }
  hosts.prune();
}

GANGWAY_INLINE void scheduler::dismiss_agents() {
  for (auto& [name, host] : hosts.records) dismiss_agent(host);
}

GANGWAY_INLINE void scheduler::dismiss_agent(host_record& host) {
  if (host.agent == 0) return;
  if (ledger) ledger->remove_host(host.name);
  hosts.dismiss_agent(host);
}

GANGWAY_INLINE void scheduler::add_to_ledger(host_record& host) {
  host_inventory& found = host.hello.inventory;
  for (const node* given : node_overrides(job_.options, host.name)) {
    for (const auto& [key, value] : given->labels) found.offer.labels[key] = value;
    found.offer.shared_devices.insert(given->shared_devices.begin(), given->shared_devices.end());
    found.offer.whole_devices.insert(given->whole_devices.begin(), given->whole_devices.end());
  }
  for (const std::string& cause : found.warnings) {
    if (!job_.is_taking_over) job_.emit("probe_warning", {{"host", host.name}, {"cause", cause}});
  }
  hosts.request_scheduling();
  try {
    if (!found.refusal.empty()) throw error{errc::bad_input, found.refusal};
    ledger->add_host(host.name, found.offer, hosts.usable().hosts());
  } catch (const error& rejection) {
    // Invalid resources fail a job that has not started. A running job only loses this host.
    if (job_.generations > 0) {
      return on_agent_lost(host, fmt::format("reported unusable resources: {}", rejection.what()));
    }
    job_.stop(wire_error{errc::bad_input, fmt::format("on {}: {}", host.name, rejection.what())});
  }
}

GANGWAY_INLINE device_assignment scheduler::devices_for(const worker_record& worker, bool is_in_gang) {
  std::vector<const worker_record*> local_peers;
  hosts.for_workers(hosts.of(worker), [&](const worker_record& other) {
    const bool is_peer = is_in_gang ? other.generation == worker.generation : other.role == worker.role;
    if (is_peer && other.stage < worker_stage::departing) local_peers.push_back(&other);
  });
  if (is_in_gang) {
    std::ranges::sort(local_peers, {}, [](const auto* each) { return std::pair{each->role, each->rank}; });
  }
  device_assignment made = assign_worker_devices(*ledger, worker, job_.roles[worker.role].config.placement,
                                                 hosts.of(worker).hello.inventory, local_peers);

  const role_allocator& allocator = ledger->allocator_of(worker.role);
  if (!allocator.slices() || allocator.group() == nullptr) return made;
  if (const std::string& first = allocator.group()->status.bundles.front().node; hosts.records.contains(first)) {
    const auto bundle = static_cast<int>(ledger->allocation_of(worker).bundle);
    made.variables = slice_layout{*allocator.slices()}.variables(bundle, job_.networks.address_of(first));
  }
  return made;
}

}  // namespace gangway::detail::control
