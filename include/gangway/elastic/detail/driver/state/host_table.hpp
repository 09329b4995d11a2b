#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <gangway/discovery/host_manager.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/host_record.hpp>

namespace gangway::detail::control {

/// The driver's record of every host: which are usable, which has which agent, and when they may next take workers.
class host_roll {
 public:
  host_roll(registry& job, std::uint64_t seed) : job_{job}, manager_{job.options.cooldown, seed} {}

  /// By name. They outlast the listing, so that a host cannot shed its failures by going and coming back.
  std::map<std::string, host_record> records;

  /// Whether a worker that is wanted waits out a back-off.
  bool is_resting = false;

  host_record& named(const std::string& name) {
    return records.try_emplace(name, host_record{.name = name}).first->second;
  }
  host_record& of(const worker_record& worker) { return records.at(worker.host); }
  host_record* of(agent_id agent) {
    const auto found = agents_.find(agent);
    return found == agents_.end() ? nullptr : found->second;
  }

  template <class Action>
  void for_workers(const host_record& host, Action action) {
    for (const auto& [slot, id] : host.slots) {
      if (worker_record* worker = job_.find(id)) action(*worker);
    }
  }

  // Which hosts are usable.

  const host_snapshot& usable() const { return usable_; }

  void discovered(const host_list& found) {
    if (manager_.update(found, job_.now) != host_update::none) apply_changes();
  }

  void end_cooldowns() {
    if (const auto due = manager_.next_return(); !due || *due > job_.now) return;
    manager_.update(job_.now);
    apply_changes();
  }

  /// Where each new host has a new name, as pods do, the records would grow for ever.
  void forget_long_gone() {
    constexpr duration long_ago = std::chrono::hours{1};
    std::erase_if(records, [&](const auto& entry) {
      const auto& [name, host] = entry;
      return host.agent == 0 && host.slots.empty() && job_.now > std::max(host.heard, host.vacated_until) + long_ago &&
             !usable_.contains(name) && !manager_.is_blacklisted(name);
    });
  }

  /// Counts a failure against a host, which then rests, or is barred.
  void charge(host_record& host, const mishap& what) {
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

  void preempt(host_record& host) { clear_out(host, job_.options.grace_period); }

  void note_progress(const worker_record& worker) {
    host_record& host = of(worker);
    host.failures.note_progress();
    host.newest_proven = std::max(host.newest_proven, worker.hired);
  }

  /// One eviction may be a worker's own trouble. With a second the cut is the host's, and each worker there, and each
  /// replacement, would stall the group in turn. So they all go, and the host is tried ever more rarely.
  void note_eviction(const worker_record& evicted) {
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

  // When to hire.

  clock::time_point next_review() const { return next_review_; }
  void review() { next_review_ = job_.now; }
  void review_by(clock::time_point when) { next_review_ = std::min(next_review_, when); }

  /// False if none is due.
  bool begin_review() {
    if (job_.now < next_review_) return false;
    next_review_ = clock::time_point::max();
    is_resting = false;
    return true;
  }

  bool is_wanted(const host_record& host) const {
    return usable_.slots_of(host.name) > 0 && job_.now >= host.vacated_until;
  }

  /// Whether it may take a worker now. If not, there is a review when it may.
  bool is_open(const host_record& host) {
    const clock::time_point opens = std::max(host.resting_until, host.vacated_until);
    if (opens <= job_.now) return true;
    review_by(opens);
    is_resting |= host.vacated_until <= job_.now;
    return false;
  }

  // Agents.

  void summon(host_record& host, std::optional<resource_map> configured) {
    host.agent = ++last_agent_;
    host.summoned = host.heard = job_.now;
    agents_[host.agent] = &host;
    job_.effects.emplace_back(start_agent{host.agent, host.name, std::move(configured)});
  }

  void greet(host_record& host, connection_id link, const agent_hello& hello) {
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

  /// True if the host has that many free ports at hand. Otherwise its agent is asked for them.
  bool seek_ports(host_record& host, int count) {
    if (host.seeks_ports) return false;
    if (std::ssize(host.free_ports) >= count) return true;
    host.seeks_ports = true;
    job_.tell(host.link, find_ports{count});
    return false;
  }

  void dismiss_agent(host_record& host) {
    const connection_id link = std::exchange(host.link, 0);
    if (link != 0) job_.effects.emplace_back(close_connection{link});
    job_.effects.emplace_back(stop_agent{host.agent, link != 0});
    agents_.erase(std::exchange(host.agent, 0));
    host.hello = {};
    job_.networks.remove(host.name);
    host.free_ports.clear();
    host.seeks_ports = false;
  }

 private:
  void clear_out(host_record& host, duration rest) {
    host.vacated_until = std::max(host.vacated_until, job_.now + rest);
    for_workers(host, [&](worker_record& worker) {
      worker.withdrawn = false;
      job_.ask_to_leave(worker, job_.options.grace_period);
    });
    review();
  }

  std::int64_t slots_needed() const {
    std::int64_t needed = 0;
    for (const role_tally& tally : job_.roles) {
      if (!tally.finished) needed += workers_needed(tally.sizes, job_.generations == 0);
    }
    return needed;
  }

  /// Talk of barred hosts would send somebody whose program has a mistake looking in the wrong place.
  static std::string why_too_few(const host_record& barred, bool is_own, std::int64_t slots_left) {
    const int row = barred.failures.length();
    if (!is_own) {
      return fmt::format("{} barred {}, which leaves too few slots",
                         row == 1 ? "that has" : fmt::format("{} failures in a row have", row), barred.name);
    }
    return fmt::format("the program failed{}{}", row == 1 ? "" : fmt::format(" {} times in a row", row),
                       slots_left == 0 ? "" : fmt::format(" on {}, and the job cannot do without it", barred.name));
  }

  void apply_changes() {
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

  registry& job_;
  host_manager manager_;
  host_snapshot usable_;
  std::map<agent_id, host_record*> agents_;
  agent_id last_agent_ = 0;
  clock::time_point next_review_ = clock::time_point::max();
};

}  // namespace gangway::detail::control
