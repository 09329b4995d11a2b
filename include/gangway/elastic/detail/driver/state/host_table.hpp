#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host_manager.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/host_record.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The driver's record of every host: which are usable, which has which agent, and when they may next take workers.
class host_roll {
 public:
  host_roll(registry& job, std::uint64_t seed) : job_{job}, manager_{job.options.cooldown, seed} {}

  /// By name. They outlast the listing, so that a host cannot shed its failures by going and coming back.
  std::map<std::string, host_record> records;

  /// Whether a worker that is wanted waits out a back-off.
  bool is_resting = false;

  host_record& named(const std::string& name);
  host_record& of(const worker_record& worker) { return records.at(worker.host); }
  host_record* of(agent_id agent);

  template <class Action>
  void for_workers(const host_record& host, Action action) {
    for (const auto& [slot, id] : host.slots) {
      if (worker_record* worker = job_.find(id)) action(*worker);
    }
  }

  // Which hosts are usable.

  const host_snapshot& usable() const { return usable_; }

  void discovered(const host_list& found);

  void end_cooldowns();

  /// Where each new host has a new name, as pods do, the records would grow for ever.
  void forget_long_gone();

  /// Counts a failure against a host, which then rests, or is barred.
  void charge(host_record& host, const mishap& what);

  void preempt(host_record& host) { clear_out(host, job_.options.grace_period); }

  void note_progress(const worker_record& worker);

  /// One eviction may be a worker's own trouble. With a second the cut is the host's, and each worker there, and each
  /// replacement, would stall the group in turn. So they all go, and the host is tried ever more rarely.
  void note_eviction(const worker_record& evicted);

  // When to hire.

  clock::time_point next_review() const { return next_review_; }
  void review() { next_review_ = job_.now; }
  void review_by(clock::time_point when) { next_review_ = std::min(next_review_, when); }

  /// False if none is due.
  bool begin_review();

  bool is_wanted(const host_record& host) const;

  /// Whether it may take a worker now. If not, there is a review when it may.
  bool is_open(const host_record& host);

  // Agents.

  void summon(host_record& host, std::optional<resource_map> configured);

  void greet(host_record& host, connection_id link, const agent_hello& hello);

  /// True if the host has that many free ports at hand. Otherwise its agent is asked for them.
  bool seek_ports(host_record& host, int count);

  void dismiss_agent(host_record& host);

 private:
  void clear_out(host_record& host, duration rest);

  std::int64_t slots_needed() const;

  /// Talk of barred hosts would send somebody whose program has a mistake looking in the wrong place.
  static std::string why_too_few(const host_record& barred, bool is_own, std::int64_t slots_left);

  void apply_changes();

  registry& job_;
  host_manager manager_;
  host_snapshot usable_;
  std::map<agent_id, host_record*> agents_;
  agent_id last_agent_ = 0;
  clock::time_point next_review_ = clock::time_point::max();
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/host_table.ipp>
#endif
