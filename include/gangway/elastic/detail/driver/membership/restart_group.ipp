#pragma once

#include <gangway/elastic/detail/driver/membership/restart_group.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE gang::gang(registry& job, staffing& staff) : job_{job}, staff_{staff}, shortages_(job.roles.size()) {
  staff_.holds_workers = true;
}

GANGWAY_INLINE void gang::disband() {
  staff_.holds_workers = false;
  staff_.hosts.review();
  take_casualty();
  if (!announced_ && is_running()) --job_.generations;
  for (auto& [id, worker] : job_.workers) {
    worker.generation = 0;
    worker.heard = job_.now;
    staff_.start(worker);
  }
}

GANGWAY_INLINE void gang::note_started(const worker_record& worker) {
  if (!is_running() || worker.generation != job_.generations) return;
  pids_[worker.role][worker.rank] = worker.pid;
  --unstarted_;
}

GANGWAY_INLINE void gang::announce() {
  if (!is_running() || unstarted_ > 0 || std::exchange(announced_, true)) return;
  const double lost = downtime_.end(job_.now);
  for (std::size_t role = 0; role < pids_.size(); ++role) {
    job_.record("generation_ready", role, job_.generations, size_of(role),
                {{"commit", 0}, {"pids", pids_[role]}, {"time_lost", lost}});
  }
}

GANGWAY_INLINE void gang::settle() {
  if (is_running()) supervise();
  if (!is_running() && !job_.stopping) gather();
}

GANGWAY_INLINE std::optional<wire_error> gang::take_casualty() {
  std::optional<wire_error> first;
  for (role_tally& tally : job_.roles) {
    if (auto casualty = std::exchange(tally.casualty, std::nullopt); !first) first = std::move(casualty);
  }
  return first;
}

GANGWAY_INLINE bool gang::is_stranded(const worker_record& worker) {
  constexpr duration time_to_return = std::chrono::seconds{3};
  const auto& since = staff_.hosts.of(worker).missed_since;
  return since && job_.now - *since >= time_to_return;
}

GANGWAY_INLINE int gang::queued(std::size_t role) {
  if (job_.roles[role].count(stage::queued) == 0) return 0;
  return static_cast<int>(std::ranges::count_if(job_.workers | std::views::values, [&](const worker_record& each) {
    return each.role == role && each.at == stage::queued && !is_stranded(each);
  }));
}

GANGWAY_INLINE std::vector<worker_record*> gang::startable() {
  std::map<std::string, std::map<int, worker_record*>> by_host;
  for (auto& [id, worker] : job_.workers) {
    if (worker.at != stage::queued || is_stranded(worker)) continue;
    if (staff_.hosts.of(worker).link == 0) return {};
    by_host[worker.host][*worker.slot] = &worker;
  }
  std::vector<worker_record*> found;
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    int room = fitting_size(job_.roles[role].sizes, queued(role));
    for (const host& each : staff_.hosts.usable().hosts()) {
      for (const auto& [slot, worker] : by_host[each.name]) {
        if (worker->role == role && room-- > 0) found.push_back(worker);
      }
    }
  }
  if (staff_.ledger) staff_.ledger->sort_by_bundle(found);
  return found;
}

GANGWAY_INLINE void gang::gather() {
  if (std::ranges::any_of(job_.roles, [](const role_tally& each) { return each.count(stage::departing) > 0; })) return;
  bool is_short = false;
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    const role_tally& tally = job_.roles[role];
    const int needed = workers_needed(tally.sizes, job_.generations == 0);
    const int at_hand = queued(role);
    is_short |= at_hand < needed;
    at_hand < needed ? shortages_[role].endure(job_, tally, needed, at_hand) : shortages_[role].end();
  }
  if (is_short || staff_.hosts.is_resting) return;
  const auto workers = startable();
  if (workers.empty()) return;
  if (const auto places = gang_places(job_, staff_.hosts, workers)) start(workers, *places);
}

GANGWAY_INLINE void gang::start(const std::vector<worker_record*>& workers, const std::vector<rank_env>& places) {
  ++job_.generations;
  pids_.resize(job_.roles.size());
  unstarted_ = workers.size();
  for (const rank_env& each : places) {
    worker_record& worker = *workers[each.place.rank];
    worker.rank = each.role_rank;
    worker.generation = job_.generations;
    pids_[worker.role].resize(each.role_size);
  }
  for (const rank_env& each : places) staff_.start(*workers[each.place.rank], each);
  announced_ = false;
  announce_at_ = job_.now + time_to_say_hello;
}

GANGWAY_INLINE void gang::supervise() {
  if (const auto casualty = take_casualty()) return restart(casualty->message, true);
  bool is_over = true;
  bool any_has_finished = false;
  bool can_grow = false;
  for (std::size_t role = 0; role < pids_.size(); ++role) {
    const role_tally& tally = job_.roles[role];
    is_over &= tally.sizes.auxiliary || tally.volunteers == size_of(role);
    any_has_finished |= tally.volunteers > 0;
    can_grow |= fitting_size(tally.sizes, size_of(role) + queued(role)) > size_of(role);
  }
  if (job_.now >= announce_at_ || is_over) announce();
  if (is_over) return job_.stop(std::nullopt);
  if (can_grow && !any_has_finished && !startable().empty())
    restart("there are more slots", job_.options.growth_counts_as_reset);
}

GANGWAY_INLINE void gang::restart(const std::string& why, bool costs_reset) {
  for (std::size_t role = 0; role < pids_.size(); ++role) {
    job_.record("generation_revoked", role, job_.generations, size_of(role), {{"cause", why}});
    job_.roles[role].volunteers = 0;
  }
  pids_.clear();
  downtime_.assume_work(job_.now);
  if (costs_reset && !job_.spend_reset()) return;
  for (auto& [id, worker] : job_.workers) {
    if (worker.at != stage::queued) job_.dismiss(worker, "was stopped for a restart: " + why);
    worker.generation = 0;  // So that one which has only just finished does not count for the next start.
  }
  take_casualty();
  staff_.hosts.review();
}

}  // namespace gangway::detail::control
