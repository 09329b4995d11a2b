#pragma once

#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/placement_messages.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE host_record& host_roll::named(const std::string& name) {
  return records.try_emplace(name, host_record{.name = name}).first->second;
}

GANGWAY_INLINE host_record* host_roll::of(agent_id agent) {
  const auto found = agents_.find(agent);
  return found == agents_.end() ? nullptr : found->second;
}

GANGWAY_INLINE void host_roll::discovered(const host_list& found) {
  if (manager_.update(found, job_.now) != host_update::none) apply_changes();
}

GANGWAY_INLINE void host_roll::end_cooldowns() {
  if (const auto due = manager_.next_return(); !due || *due > job_.now) return;
  manager_.update(job_.now);
  apply_changes();
}

GANGWAY_INLINE void host_roll::forget_long_gone() {
  constexpr duration long_ago = std::chrono::hours{1};
  std::erase_if(records, [&](const auto& entry) {
    const auto& [name, host] = entry;
    return host.agent == 0 && host.slots.empty() && job_.now > std::max(host.heard, host.vacated_until) + long_ago &&
           !usable_.contains(name) && !manager_.is_blacklisted(name);
  });
}

GANGWAY_INLINE void host_roll::charge(host_record& host, const mishap& what) {
  host.failures.add(what, job_.now, job_.options);
  host.resting_until = job_.now + host.failures.backoff(job_.options);
  if (host.failures.length() < job_.options.host_failure_limit || manager_.is_blacklisted(host.name)) return;
  job_.record("host_barred", {{"host", host.name}, {"failures", host.failures.length()}});
  manager_.blacklist(host.name, job_.now);
  // Waiting for other hosts is no cure for the program's own error, and with no host left nothing keeps the state.
  const std::int64_t slots = manager_.snapshot().slots();
  // Nor for a host that the job was to start on, and that cannot be reached at all.
  const bool is_mistake = what.is_own || (job_.generations == 0 && !host.has_answered && !job_.options.cooldown);
  if (is_mistake ? slots < slots_needed() : slots == 0 && !job_.options.cooldown) {
    job_.stop(wire_error{errc::job_failed, why_too_few(host, what.is_own, slots)});
  }
  apply_changes();
}

GANGWAY_INLINE void host_roll::note_progress(const worker_record& worker) {
  host_record& host = of(worker);
  host.failures.note_progress();
  host.newest_proven = std::max(host.newest_proven, worker.hired);
}

GANGWAY_INLINE void host_roll::note_eviction(const worker_record& evicted) {
  host_record& host = of(evicted);
  const clock::time_point last = std::exchange(host.last_eviction, job_.now);
  // Another old worker that commits proves nothing: it may have no link across the cut.
  const bool had_healed = std::max(evicted.progressed, host.newest_proven) >= last;
  const bool is_repeat = !had_healed || job_.now - last < 3 * job_.options.heartbeat_timeout;
  host.evictions = is_repeat ? host.evictions + 1 : 1;
  if (host.evictions < 2) return;
  const duration longest = job_.options.elastic_timeout / 4;  // The job may be waiting for this host.
  duration rest = job_.options.heartbeat_timeout;
  for (int step = 1; step < host.evictions && rest < longest; ++step) rest *= 4;
  rest = std::min(rest, longest);
  job_.record("host_resting", {{"host", host.name}, {"seconds", in_seconds(rest)}});
  clear_out(host, rest);
}

GANGWAY_INLINE bool host_roll::begin_review() {
  if (job_.now < next_review_) return false;
  next_review_ = clock::time_point::max();
  is_resting = false;
  return true;
}

GANGWAY_INLINE bool host_roll::is_wanted(const host_record& host) const {
  return usable_.slots_of(host.name) > 0 && job_.now >= host.vacated_until;
}

GANGWAY_INLINE bool host_roll::is_open(const host_record& host) {
  const clock::time_point opens = std::max(host.resting_until, host.vacated_until);
  if (opens <= job_.now) return true;
  review_by(opens);
  is_resting |= host.vacated_until <= job_.now;
  return false;
}

GANGWAY_INLINE void host_roll::summon(host_record& host, std::optional<resource_map> configured) {
  host.agent = ++last_agent_;
  host.summoned = host.heard = job_.now;
  agents_[host.agent] = &host;
  job_.effects.emplace_back(start_agent{host.agent, host.name, std::move(configured)});
}

GANGWAY_INLINE void host_roll::greet(host_record& host, connection_id link, const agent_hello& hello) {
  host.link = link;
  host.hello = hello;
  host.has_answered = true;
  host.missed_since.reset();
  job_.networks.add(host.name, hello.routes);
  host.heard = job_.now;
  std::int64_t devices = 0;
  for (const pool_summary& pool : hello.survey.pools) devices += std::ssize(pool.ids);
  job_.record("agent_started", {{"host", host.name}, {"pid", hello.pid}, {"devices", devices}});
}

GANGWAY_INLINE bool host_roll::seek_ports(host_record& host, int count) {
  if (host.seeks_ports) return false;
  if (std::ssize(host.free_ports) >= count) return true;
  host.seeks_ports = true;
  job_.tell(host.link, find_ports{count});
  return false;
}

GANGWAY_INLINE void host_roll::dismiss_agent(host_record& host) {
  const connection_id link = std::exchange(host.link, 0);
  if (link != 0) job_.effects.emplace_back(close_connection{link});
  job_.effects.emplace_back(stop_agent{host.agent, link != 0});
  agents_.erase(std::exchange(host.agent, 0));
  host.hello = {};
  job_.networks.remove(host.name);
  host.free_ports.clear();
  host.seeks_ports = false;
}

GANGWAY_INLINE void host_roll::clear_out(host_record& host, duration rest) {
  host.vacated_until = std::max(host.vacated_until, job_.now + rest);
  for_workers(host, [&](worker_record& worker) {
    worker.withdrawn = false;
    job_.ask_to_leave(worker, job_.options.grace_period);
  });
  review();
}

GANGWAY_INLINE std::int64_t host_roll::slots_needed() const {
  std::int64_t needed = 0;
  for (const role_tally& tally : job_.roles) {
    if (!tally.finished) needed += workers_needed(tally.sizes, job_.generations == 0);
  }
  return needed;
}

GANGWAY_INLINE std::string host_roll::why_too_few(const host_record& barred, bool is_own, std::int64_t slots_left) {
  const int row = barred.failures.length();
  if (!is_own) {
    return fmt::format("{} barred {}, which leaves too few slots",
                       row == 1 ? "that has" : fmt::format("{} failures in a row have", row), barred.name);
  }
  return fmt::format("the program failed{}{}", row == 1 ? "" : fmt::format(" {} times in a row", row),
                     slots_left == 0 ? "" : fmt::format(" on {}, and the job cannot do without it", barred.name));
}

GANGWAY_INLINE void host_roll::apply_changes() {
  usable_ = manager_.snapshot();
  job_.record("hosts_changed", {{"hosts", std::ssize(usable_.hosts())}, {"slots", usable_.slots()}});
  for (auto& [id, worker] : job_.workers) {
    if (!worker.slot || worker.at >= stage::released) continue;
    if (*worker.slot >= usable_.slots_of(worker.host)) {
      worker.withdrawn |= !worker.leave_by;
      job_.ask_to_leave(worker, job_.options.elastic_timeout);
    } else if (std::exchange(worker.withdrawn, false)) {
      worker.leave_by.reset();
      job_.roles[worker.role].leavers.erase(id);
    }
  }
  review();
}

}  // namespace gangway::detail::control
