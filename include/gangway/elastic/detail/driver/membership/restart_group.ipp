#pragma once

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include <gangway/elastic/detail/driver/membership/rank_environment.hpp>
#include <gangway/elastic/detail/driver/membership/restart_group.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE restart_group::restart_group(driver_state& job, scheduler& scheduling, node_list& nodes,
                                            failure_tracker& failures)
    : job_{job},
      scheduler_{scheduling},
      nodes_{nodes},
      failures_{failures},
      search_{nodes.own_machine()},
      min_size_timeouts_(job.roles.size()) {
  scheduler_.gang_mode = true;
}

GANGWAY_INLINE void restart_group::disband() {
  scheduler_.gang_mode = false;
  job_.awaits_root_cause = false;
  // The agents must not stop these workers as a gang if the driver fails now.
  for (const auto& [name, host] : scheduler_.hosts.records) job_.effects.send(host.connection, heartbeat{});
  scheduler_.hosts.request_scheduling();
  take_first_loss();
  if (!announced_ && is_running()) --job_.generations;
  for (role_counters& counters : job_.roles) counters.roster.clear();
  for (auto& [id, worker] : job_.workers) {
    worker.generation = 0;
    worker.last_heard = job_.now;
    scheduler_.start(worker);
  }
}

GANGWAY_INLINE void restart_group::restore(const job_record& record) {
  stopped_ = record.stopped_gang.in_order();
  if (std::ranges::all_of(job_.roles, [](const role_counters& each) { return each.roster.empty(); })) return;
  started_at_ = job_.now;
  announced_ = true;
  downtime_.end(job_.now);
  for (const role_counters& counters : job_.roles) {
    std::vector<std::int64_t>& pids = pids_.emplace_back();
    for (const worker_id id : counters.roster) {
      const worker_record* member = job_.workers.find(id);
      pids.push_back(member != nullptr ? member->pid : 0);
    }
    // The last driver may have recorded a loss, but not yet the restart.
    const int accounted_for = counters.count(worker_stage::starting) + counters.finished_without_group;
    if (accounted_for < std::ssize(pids) && !pending_) pending_ = {"a rank was lost as the driver changed", job_.now};
  }
}

GANGWAY_INLINE void restart_group::add_to(job_record& record) const {
  if (is_gang_broken_) return;
  for (const worker_id rank : stopped_) record.stopped_gang.add(rank);
}

GANGWAY_INLINE void restart_group::on_started(const worker_record& worker) {
  if (!is_running() || worker.generation != job_.generations || announced_) return;
  pids_[worker.role][worker.rank] = worker.pid;
  --unstarted_;
}

GANGWAY_INLINE void restart_group::on_gone(const worker_record& worker) {
  const host_record& host = scheduler_.hosts.of(worker);
  note_failure(worker);
  if (worker.scheduled_at < started_at_) return;
  is_gang_broken_ |= worker.status.has_value();
  const duration timeout = job_.options.heartbeat_timeout;
  const bool is_cut_off = !worker.status && worker.slot && job_.now - host.last_heard > timeout / 2;
  if (is_cut_off && job_.saves.is_enabled()) gang_ends_by_ = job_.now + 2 * timeout;
  search_.add(worker, host.connection == 0 ? std::optional{host.last_heard} : std::nullopt);
}

GANGWAY_INLINE void restart_group::conclude_attempt() {
  const auto found = search_.take();
  if (!found) return;
  failures_.revise(*found, started_at_);
  // Its exception may have been hidden, or never printed.
  if (found->is_program_error && !found->key_line.empty()) job_.warn("the root cause: " + found->summary());
}

GANGWAY_INLINE void restart_group::announce() {
  if (!is_running() || unstarted_ > 0 || std::exchange(announced_, true)) return;
  const double lost = downtime_.end(job_.now);
  for (std::size_t role = 0; role < pids_.size(); ++role) {
    job_.emit("generation_ready", role, job_.generations, size_of(role),
              {{"commit", 0}, {"pids", pids_[role]}, {"time_lost", lost}});
  }
}

GANGWAY_INLINE void restart_group::reconcile() {
  if (is_running()) supervise();
  if (!is_running() && !job_.stopping) try_start();
}

GANGWAY_INLINE std::optional<wire_error> restart_group::take_first_loss() {
  std::optional<wire_error> first;
  for (role_counters& counters : job_.roles) {
    if (auto first_loss = std::exchange(counters.first_loss, std::nullopt); !first) first = std::move(first_loss);
  }
  return first;
}

GANGWAY_INLINE bool restart_group::is_on_lost_host(const worker_record& worker) {
  constexpr duration time_to_return = std::chrono::seconds{3};
  const auto& since = scheduler_.hosts.of(worker).agent_lost_at;
  return since && job_.now - *since >= time_to_return;
}

GANGWAY_INLINE int restart_group::queued(std::size_t role) {
  if (job_.roles[role].count(worker_stage::queued) == 0) return 0;
  int count = 0;
  for (const auto& [id, worker] : job_.workers) {
    if (worker.role == role && worker.stage == worker_stage::queued && !is_on_lost_host(worker)) ++count;
  }
  return count;
}

GANGWAY_INLINE std::vector<worker_record*> restart_group::startable() {
  std::map<std::string, std::map<int, worker_record*>> by_host;
  for (auto& [id, worker] : job_.workers) {
    if (worker.stage != worker_stage::queued || is_on_lost_host(worker)) continue;
    if (scheduler_.hosts.of(worker).connection == 0) return {};
    by_host[worker.host][*worker.slot] = &worker;
  }
  const host_list hosts = nodes_.in_rank_order(scheduler_.hosts.usable().hosts());
  std::vector<worker_record*> found;
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    int room = fitting_size(job_.roles[role].config, queued(role));
    for (const host& each : hosts) {
      for (const auto& [slot, worker] : by_host[each.name]) {
        if (worker->role == role && room-- > 0) found.push_back(worker);
      }
    }
  }
  if (scheduler_.ledger) scheduler_.ledger->sort_by_bundle(found);
  return found;
}

GANGWAY_INLINE void restart_group::try_start() {
  if (std::ranges::any_of(job_.roles,
                          [](const role_counters& each) { return each.count(worker_stage::departing) > 0; })) {
    return;
  }
  if (!is_gang_broken_ && job_.now < gang_ends_by_) return;
  stopped_.clear();
  conclude_attempt();
  bool is_short = false;
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    const role_counters& counters = job_.roles[role];
    const int needed = workers_needed(counters.config, job_.generations == 0);
    const int available = queued(role);
    is_short |= available < needed;
    available < needed ? min_size_timeouts_[role].check(job_, counters, needed, available)
                       : min_size_timeouts_[role].reset();
  }
  if (is_short || scheduler_.hosts.is_backing_off || nodes_.is_in_last_call()) return;
  const auto workers = startable();
  if (workers.empty()) return;
  if (auto ranks = rank_environment(job_, scheduler_.hosts, workers)) start(workers, *std::move(ranks));
}

GANGWAY_INLINE void restart_group::start(const std::vector<worker_record*>& workers,
                                         std::vector<rank_env> environments) {
  ++job_.generations;
  failures_.note_recovery();
  started_at_ = job_.now;
  has_error_exit_ = has_own_cause_ = is_gang_broken_ = false;
  gang_ends_by_ = {};
  pids_.resize(job_.roles.size());
  unstarted_ = workers.size();
  for (const rank_env& each : environments) {
    worker_record& worker = *workers[each.place.rank];
    worker.rank = each.role_rank;
    worker.generation = job_.generations;
    pids_[worker.role].resize(each.role_size);
    job_.roles[worker.role].roster.resize(each.role_size);
    job_.roles[worker.role].roster[worker.rank] = worker.id;
  }
  nodes_.on_gang_starting(environments);
  for (const rank_env& each : environments) scheduler_.start(*workers[each.place.rank], each);
  announced_ = false;
  announce_at_ = job_.now + time_to_register;
}

GANGWAY_INLINE void restart_group::supervise() {
  if (const auto first_loss = take_first_loss(); first_loss && !pending_) {
    pending_ = {first_loss->message, job_.now + std::min(time_to_explain, job_.options.grace_period)};
    job_.awaits_root_cause = is_last_attempt();
  }
  if (pending_) {
    if (!awaits_explanation()) restart(std::exchange(pending_, std::nullopt)->cause, true);
    return;
  }
  bool is_over = true;
  bool any_has_finished = false;
  bool can_grow = false;
  for (std::size_t role = 0; role < pids_.size(); ++role) {
    const role_counters& counters = job_.roles[role];
    is_over &= counters.config.auxiliary || counters.finished_without_group == size_of(role);
    any_has_finished |= counters.finished_without_group > 0;
    can_grow |= fitting_size(counters.config, size_of(role) + queued(role)) > size_of(role);
  }
  if (job_.now >= announce_at_ || is_over) announce();
  if (is_over) return job_.stop(std::nullopt);
  if (can_grow && !any_has_finished && !startable().empty()) {
    restart("more slots became available", job_.options.growth_counts_as_reset);
  }
}

GANGWAY_INLINE void restart_group::note_failure(const worker_record& worker) {
  if (worker.stage != worker_stage::departing || !worker.failed_or_lost()) return;
  const bool is_secondary = blames_peer(worker);
  has_own_cause_ |= !is_secondary;
  has_error_exit_ |= is_secondary || (worker.status && worker.status->signal == 0);
}

GANGWAY_INLINE bool restart_group::awaits_explanation() {
  bool any_runs = false;
  for (const auto& [id, worker] : job_.workers) {
    any_runs |= worker.stage == worker_stage::starting;
    note_failure(worker);  // It is not gone until its descendants are.
  }
  return any_runs && job_.now < pending_->latest && has_error_exit_ && (is_last_attempt() || !has_own_cause_);
}

GANGWAY_INLINE void restart_group::restart(const std::string& why, bool counts_as_reset) {
  for (std::size_t role = 0; role < pids_.size(); ++role) {
    job_.emit("generation_revoked", role, job_.generations, size_of(role), {{"cause", why}});
    job_.roles[role].finished_without_group = 0;
    std::ranges::copy(std::exchange(job_.roles[role].roster, {}), std::back_inserter(stopped_));
  }
  pids_.clear();
  downtime_.assume_work(job_.now);
  // If no worker has failed, as when a host leaves, the job's failure must still say why it needed a restart.
  if (counts_as_reset && is_last_attempt()) failures_.remember({{errc::job_failed, why}, job_.now});
  if (counts_as_reset && !job_.count_reset()) return;
  for (auto& [id, worker] : job_.workers) {
    if (worker.stage != worker_stage::queued) job_.dismiss(worker, "was stopped for a restart: " + why);
    worker.generation = 0;  // A worker that has just finished must not count towards the next generation.
  }
  take_first_loss();
  scheduler_.hosts.request_scheduling();
}

}  // namespace gangway::detail::control
