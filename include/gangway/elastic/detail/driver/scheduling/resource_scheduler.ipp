#pragma once

#include <gangway/elastic/detail/driver/scheduling/resource_scheduler.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE ledger_hiring::ledger_hiring(const vacancies& open, host_roll& hosts, placer& ledger)
    : job_{open.job}, open_{open}, hosts_{hosts}, ledger_{ledger} {}

GANGWAY_INLINE void ledger_hiring::fill() {
  if (!survey_hosts()) return;
  // A gang is placed whole, once the last one has given everything back.
  const auto has_departing = [](const role_tally& each) { return each.count(stage::departing) > 0; };
  if (open_.is_gang && std::ranges::any_of(job_.roles, has_departing)) return;
  const auto resting = resting_hosts();
  if (!resting) return;

  const auto is_loose = [&](std::size_t role) { return !ledger_.seats_of(role).is_grouped(); };
  std::vector<std::size_t> roles(job_.roles.size());
  std::iota(roles.begin(), roles.end(), 0);
  std::ranges::sort(roles, {}, [&](std::size_t role) {
    return std::tuple{is_loose(role), !asks_for_placement(job_.roles[role].sizes.placement), role};
  });
  // A lone role is placed in one go, which packs better than its minimum and then the rest.
  for (const std::size_t role : roles) seat_workers(role, open_.count(role, roles.size() == 1), *resting);
  const bool needs_room = std::ranges::any_of(roles, [&](std::size_t role) {
    return open_.under_minimum(role) > 0 && ledger_.missing(role) > 0 && ledger_.would_room_help(role);
  });
  if (needs_room && !hosts_.is_resting) open_.make_room(is_loose);
  for (const std::size_t role : roles) {
    if (!needs_room && roles.size() > 1) seat_workers(role, open_.count(role), *resting);
    note_lack(role);
  }
  if (std::ranges::none_of(roles, [&](std::size_t role) { return open_.count(role) > 0; })) hosts_.is_resting = false;
}

GANGWAY_INLINE bool ledger_hiring::survey_hosts() {
  constexpr duration patience = std::chrono::seconds{5};
  bool is_done = true;
  for (const auto& [name, slots] : hosts_.usable().hosts()) {
    host_record& host = hosts_.named(name);
    if (slots == 0 || job_.stopping || job_.draining) continue;
    if (const auto opens = std::max(host.resting_until, host.vacated_until); opens > job_.now) {
      hosts_.review_by(opens);
    } else if (host.agent == 0) {
      resource_map configured;
      for (const node* given : settings_for(job_.options, name)) {
        for (const auto& [resource, amount] : given->resources) configured[resource] = amount;
      }
      hosts_.summon(host, std::move(configured));
    }
    if (job_.generations > 0 || host.agent == 0 || host.link != 0 || job_.now >= host.summoned + patience) continue;
    hosts_.review_by(host.summoned + patience);
    is_done = false;
  }
  for (const auto& [name, host] : hosts_.records) {
    ledger_.update_host(name, hosts_.is_wanted(host), hosts_.usable().slots_of(name) - host.slots_given_up());
  }
  ledger_.settle();
  return is_done;
}

GANGWAY_INLINE std::optional<std::set<std::string>> ledger_hiring::resting_hosts() {
  std::set<std::string> resting;
  for (const auto& [name, host] : hosts_.records) {
    if (!hosts_.is_wanted(host) || host.link == 0 || hosts_.is_open(host)) continue;
    if (host.resting_until - job_.now <= std::chrono::seconds{1}) return std::nullopt;
    resting.insert(name);
  }
  return resting;
}

GANGWAY_INLINE void ledger_hiring::seat_workers(std::size_t role, std::int64_t count,
                                                const std::set<std::string>& resting) {
  if (count <= 0) return;
  std::vector<seat> seats = ledger_.take_seats(role, count, resting);
  if (seats.empty()) return;
  const std::set<int> ranks_in_use = open_.ranks_in_use(role);
  std::vector<worker_record*> hired;
  for (int rank = 0; seat & each : seats) {
    host_record& host = hosts_.records.at(each.host);
    int slot = 0;
    while (host.slots.contains(slot)) ++slot;
    if (slot >= hosts_.usable().slots_of(host.name)) {  // A worker whose bundle has gone has yet to leave.
      ledger_.give_back(each);
      continue;
    }
    while (ranks_in_use.contains(rank)) ++rank;
    worker_record& worker = *hired.emplace_back(&job_.enrol(role, host.name, slot, rank++));
    host.slots[slot] = worker.id;
    ledger_.give(worker, std::move(each));
  }
  // Only now, since each is shown the devices of the others.
  for (worker_record* worker : hired) open_.on_hired(*worker);
}

GANGWAY_INLINE void ledger_hiring::note_lack(std::size_t role) {
  role_tally& tally = job_.roles[role];
  tally.lack.clear();
  if (open_.under_minimum(role) <= 0 || ledger_.missing(role) <= 0) return;
  placing::solution why = ledger_.explain(role);
  tally.lack = std::move(why.reason);
  const auto has_reported = [&](const host& each) { return each.slots == 0 || hosts_.records.at(each.name).link != 0; };
  const bool is_hopeless = why.outcome == placement_outcome::never || why.outcome == placement_outcome::budget_spent;
  if (!is_hopeless || tally.sizes.placement.waits_for_hosts || job_.generations > 0 || tally.forgone > 0) return;
  if (!std::ranges::all_of(hosts_.usable().hosts(), has_reported)) return;
  job_.stop(wire_error{errc::job_failed, fmt::format("role {} cannot be placed: {}", tally.sizes.name, tally.lack)});
}

}  // namespace gangway::detail::control
