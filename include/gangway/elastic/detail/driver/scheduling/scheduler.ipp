#pragma once

#include <gangway/elastic/detail/driver/scheduling/scheduler.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE staffing::staffing(registry& job, std::uint64_t seed) : hosts{job, seed}, job_{job} {
  if (has_resources(job.options)) ledger.emplace(job);
}

GANGWAY_INLINE void staffing::greet(host_record& host, connection_id link, const agent_hello& hello) {
  hosts.greet(host, link, hello);
  if (ledger) return take_in(host);
  if (!holds_workers) hosts.for_workers(host, [&](worker_record& worker) { start(worker); });
}

GANGWAY_INLINE void staffing::start(worker_record& worker, std::optional<rank_env> place) {
  if (worker.at != stage::queued || hosts.of(worker).link == 0) return;
  worker.agent_link = hosts.of(worker).link;
  hosts.of(worker).free_ports.clear();
  worker.hired = worker.heard = job_.now;
  job_.advance(worker, stage::starting);
  start_worker order{worker.id, job_.roles[worker.role].sizes.name, *worker.slot, std::move(place)};
  if (ledger) worker.devices = order.assigned_devices.emplace(outfit_for(worker, order.gang.has_value())).devices;
  job_.tell(worker.agent_link, std::move(order));
}

GANGWAY_INLINE void staffing::lose_agent(host_record& host, const std::string& why) {
  job_.record("agent_lost", {{"host", host.name}, {"pid", host.hello.pid}, {"cause", why}});
  if (host.link != 0) host.missed_since = job_.now;
  hosts.for_workers(host, [&](worker_record& worker) {
    job_.write_off(worker);
    job_.drop(worker, "was lost with its agent, which " + why);
  });
  dismiss_agent(host);
  if (!ledger) return;
  hosts.review();
  // With no worker's loss to charge the host for, its agent would be started again without pause or end.
  if (host.is_empty() && !job_.stopping) hosts.charge(host, {{}, host.summoned});
}

GANGWAY_INLINE void staffing::vacate(const worker_record& worker, bool for_good) {
  if (ledger) ledger->unseat(worker, for_good);
  job_.roles[worker.role].forgone += for_good ? 1 : 0;
  if (for_good && !is_grouped(worker.role)) {
    hosts.of(worker).slots[*worker.slot] = 0;
  } else {
    hosts.of(worker).slots.erase(*worker.slot);
  }
  hosts.review();
}

GANGWAY_INLINE void staffing::tick(bool beat) {
  hosts.end_cooldowns();
  for (auto& [name, host] : hosts.records) {
    if (host.agent == 0) continue;
    const duration limit = host.link != 0 ? job_.options.heartbeat_timeout : job_.options.start_timeout;
    if (job_.now - host.heard >= limit) lose_agent(host, fmt::format("was silent for {:g} s", in_seconds(limit)));
    if (beat) job_.tell(host.link, heartbeat{});
  }
}

GANGWAY_INLINE void staffing::settle() {
  if (!hosts.begin_review()) return;
  const vacancies open{job_, holds_workers, [this](worker_record& hired) {
                         if (!holds_workers) start(hired);
                       }};
  ledger ? ledger_hiring{open, hosts, *ledger}.fill() : slot_hiring{open, hosts}.fill();
  for (auto& [name, host] : hosts.records) {
    if (!hosts.is_wanted(host) && host.is_empty()) dismiss_agent(host);
  }
  hosts.forget_long_gone();
}

GANGWAY_INLINE void staffing::dismiss_agents() {
  for (auto& [name, host] : hosts.records) dismiss_agent(host);
}

GANGWAY_INLINE void staffing::dismiss_agent(host_record& host) {
  if (host.agent == 0) return;
  if (ledger) ledger->remove_host(host.name);
  hosts.dismiss_agent(host);
}

GANGWAY_INLINE void staffing::take_in(host_record& host) {
  host_inventory& survey = host.hello.survey;
  for (const node* given : settings_for(job_.options, host.name)) {
    for (const auto& [key, value] : given->labels) survey.offer.labels[key] = value;
    survey.offer.shared_devices.insert(given->shared_devices.begin(), given->shared_devices.end());
    survey.offer.whole_devices.insert(given->whole_devices.begin(), given->whole_devices.end());
  }
  for (const std::string& cause : survey.warnings)
    job_.record("probe_warning", {{"host", host.name}, {"cause", cause}});
  hosts.review();
  try {
    if (!survey.refusal.empty()) throw error{errc::bad_input, survey.refusal};
    ledger->add_host(host.name, survey.offer, hosts.usable().hosts());
  } catch (const error& refused) {
    // Once there is work to lose, it is just a bad host.
    if (job_.generations > 0) return lose_agent(host, fmt::format("has nothing to offer: {}", refused.what()));
    job_.stop(wire_error{errc::bad_input, fmt::format("on {}: {}", host.name, refused.what())});
  }
}

GANGWAY_INLINE device_assignment staffing::outfit_for(const worker_record& worker, bool is_in_gang) {
  std::vector<const worker_record*> fellows;
  hosts.for_workers(hosts.of(worker), [&](const worker_record& other) {
    const bool is_fellow = is_in_gang ? other.generation == worker.generation : other.role == worker.role;
    if (is_fellow && other.at < stage::departing) fellows.push_back(&other);
  });
  if (is_in_gang) std::ranges::sort(fellows, {}, [](const auto* each) { return std::pair{each->role, each->rank}; });
  device_assignment made =
      outfit_of(*ledger, worker, job_.roles[worker.role].sizes.placement, hosts.of(worker).hello.survey, fellows);

  const role_seats& seats = ledger->seats_of(worker.role);
  if (!seats.slices() || seats.group() == nullptr) return made;
  if (const std::string& first = seats.group()->status.bundles.front().node; hosts.records.contains(first)) {
    const auto bundle = static_cast<int>(ledger->seat_of(worker).bundle);
    made.variables = slice_layout{*seats.slices()}.variables(bundle, job_.networks.address_of(first));
  }
  return made;
}

}  // namespace gangway::detail::control
