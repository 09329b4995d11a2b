#pragma once

#include <gangway/elastic/detail/driver/membership/role_rendezvous.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE role_group::role_group(registry& job, host_roll& hosts, failure_record& failures, std::size_t role)
    : job_{job}, hosts_{hosts}, failures_{failures}, role_{role}, tally_{job.roles[role]} {}

GANGWAY_INLINE void role_group::receive(worker_record& worker, const ready& request) {
  if (worker.at == stage::waiting || worker.at >= stage::released) return;
  const bool was_member = worker.at >= stage::forming;
  if (worker.at >= stage::running && round_.is_announced) downtime_.note_work(job_.now - request.since_commit);
  job_.advance(worker, stage::waiting);
  note_commits(worker, request.commits);
  worker.keeps_checkpoints = request.keeps_checkpoints;
  if (!was_member) return;
  if (!request.failure) return wind_down();
  round_.reported.note(round_.members, worker.rank, request);
  // Not `peer_lost`, or those whom this revokes would report it as a loss that they saw.
  revoke({errc::revoked, request.failure->message, request.failure->rank});
}

GANGWAY_INLINE void role_group::receive(worker_record& worker, const joined& report) {
  if (worker.at != stage::forming) return;
  job_.advance(worker, stage::running);
  note_commits(worker, report.commits);
  worker.is_current = true;
  round_.first_commit = report.commits;
}

GANGWAY_INLINE void role_group::receive(worker_record& worker, const heartbeat& beat) {
  note_commits(worker, beat.commits);
  if (beat.progressed) round_.progressed = worker.progressed = job_.now;
}

GANGWAY_INLINE void role_group::receive(const worker_record& worker, const publication& published) {
  if (worker.at == stage::running && !round_.output) round_.output = published.text;
}

GANGWAY_INLINE void role_group::receive(worker_record& worker, const done& /*report*/) {
  if (worker.at != stage::running) return;
  job_.advance(worker, stage::done);
  if (phase_ == phase::ending && !round_.revoked) revoke(left_behind());
}

GANGWAY_INLINE void role_group::settle() {
  if (tally_.finished) return;
  see_to_casualty();
  if (phase_ == phase::forming && tally_.count(stage::forming) == 0) announce();
  if (phase_ == phase::forming || phase_ == phase::running) require_progress();
  if (phase_ == phase::running) supervise();
  if (phase_ == phase::ending) await_members();
  if (phase_ == phase::gathering && !job_.stopping) gather();
}

GANGWAY_INLINE void role_group::note_commits(worker_record& worker, std::uint64_t commits) {
  worker.commits = commits;
  has_commits_ |= commits > 0;
}

GANGWAY_INLINE void role_group::see_to_casualty() {
  const auto casualty = std::exchange(tally_.casualty, std::nullopt);
  if (!casualty || phase_ == phase::gathering) return;
  round_.had_casualty = true;
  revoke(*casualty);
}

GANGWAY_INLINE void role_group::wind_down() {
  if (std::exchange(phase_, phase::ending) == phase::ending) return;
  round_.return_by = job_.now + job_.options.progress_timeout.value_or(job_.options.elastic_timeout);
  if (tally_.count(stage::done) > 0) revoke(left_behind());
}

GANGWAY_INLINE void role_group::revoke(const wire_error& cause) {
  if (round_.revoked) return;
  round_.revoked = cause;
  wind_down();
  for_members([&](const worker_record& member) {
    if (member.at != stage::waiting) job_.tell(member.link, revocation{cause});
  });
  record("generation_revoked", {{"cause", cause.message}});
}

GANGWAY_INLINE void role_group::record(std::string name, decltype(event::fields) more) {
  job_.record(std::move(name), role_, round_.generation, size(), std::move(more));
}

GANGWAY_INLINE void role_group::announce() {
  phase_ = phase::running;
  round_.is_announced = true;
  round_.progressed = job_.now;
  std::vector<std::int64_t> pids;
  for_members([&](const worker_record& member) { pids.push_back(member.pid); });
  record("generation_ready", {{"commit", static_cast<std::int64_t>(round_.first_commit)},
                              {"pids", pids},
                              {"time_lost", downtime_.end(job_.now)}});
}

GANGWAY_INLINE void role_group::require_progress() {
  const auto& limit = job_.options.progress_timeout;
  if (!limit || tally_.count(stage::done) == size()) return;
  // Word of a commit may come a heartbeat late, which is a quarter of the limit at most.
  const duration allowance = phase_ == phase::forming ? job_.options.start_timeout : *limit / 4;
  if (job_.now - round_.progressed <= *limit + allowance) return;
  revoke({errc::timed_out, fmt::format("the group has made no commit for {:g} s", in_seconds(*limit))});
  round_.return_by = job_.now + std::min(*limit, job_.options.heartbeat_timeout);
}

GANGWAY_INLINE void role_group::supervise() {
  if (tally_.count(stage::done) == size()) return finish();
  const int reachable = fitting_size(tally_.sizes, size() + tally_.count(stage::waiting));
  if (round_.notified || (tally_.leavers.empty() && (reachable <= size() || awaits_stragglers()))) return;
  round_.notified = true;
  round_.is_refill =
      tally_.leavers.empty() && (reachable <= size_before_losses_ || !job_.options.growth_counts_as_reset);
  for_members([&](const worker_record& member) { job_.tell(member.link, change_notice{}); });
}

GANGWAY_INLINE bool role_group::awaits_stragglers() {
  if (tally_.count(stage::queued, stage::preparing) == 0) return false;
  if (!stragglers_until_) stragglers_until_ = job_.now + (is_first() ? job_.options.start_timeout : straggler_patience);
  return job_.now < *stragglers_until_;
}

GANGWAY_INLINE void role_group::await_members() {
  if (job_.now >= round_.return_by) {
    for_members([&](worker_record& member) {
      if (member.at != stage::waiting) job_.drop(member, "is stuck: it did not come back to regroup");
    });
    see_to_casualty();
  }
  if (tally_.count(stage::forming, stage::done) > 0) return;
  if (round_.revoked && !round_.had_casualty) find_culprit();
  phase_ = phase::gathering;
  size_before_losses_ = round_.revoked ? std::max(size_before_losses_, size()) : size_before_losses_;
  if (!round_.revoked && !round_.is_refill) size_before_losses_ = 0;
  if ((round_.revoked || !round_.is_refill) && !job_.draining) job_.spend_reset();
}

GANGWAY_INLINE void role_group::find_culprit() {
  if (round_.reported.empty()) return failures_.add({*round_.revoked, job_.now}, job_.now, job_.options);
  worker_record* culprit = job_.find(round_.reported.most_cut_off());
  if (culprit == nullptr) return;
  job_.drop(*culprit, "was evicted, because it and another member lost each other");
  bool is_between_hosts = false;
  for_members([&](const worker_record& other) {
    is_between_hosts |= other.host != culprit->host && round_.reported.parts(other.id, culprit->id);
  });
  if (is_between_hosts && culprit->slot) hosts_.note_eviction(*culprit);
}

GANGWAY_INLINE void role_group::gather() {
  checkpointer_ = release_leavers(job_, role_).value_or(checkpointer_);
  if (job_.draining || job_.find(checkpointer_) != nullptr) return;
  const int waiting = tally_.count(stage::waiting);
  const int on_the_way = tally_.count(stage::queued, stage::preparing);
  if (is_first() && tally_.volunteers > 0 && waiting + on_the_way == 0) return finish();
  const bool hands_over = !tally_.leavers.empty();
  const int needed = std::max(workers_needed(tally_.sizes, is_first()), hands_over ? 2 : 1);
  if (waiting >= needed) {
    const bool has_spare_room = fitting_size(tally_.sizes, waiting) < fitting_size(tally_.sizes, unlimited);
    if (is_first() && (has_spare_room || tally_.sizes.spares > 0) && awaits_stragglers()) return;
    return form(std::max(fitting_size(tally_.sizes, waiting), needed));
  }
  // Workers that have not asked for a group may never want one.
  if (is_first() && waiting == 0 && on_the_way + tally_.volunteers >= needed) return shortage_.end();
  shortage_.endure(job_, tally_, needed, waiting);
}

GANGWAY_INLINE void role_group::form(int count) {
  shortage_.end();
  stragglers_until_.reset();
  const auto waiting = waiting_workers(job_, role_);
  if (round_.is_announced) downtime_.assume_work(round_.progressed);
  round_ = {.generation = ++job_.generations, .progressed = job_.now};
  const auto roster = choose_roster(waiting, count);
  const bool may_be_behind = std::ranges::none_of(roster, &worker_record::is_current);
  for (worker_record* member : roster) {
    member->rank = size();
    member->generation = round_.generation;
    round_.members.push_back(member->id);
    job_.advance(*member, stage::forming);
    job_.tell(member->link, rank_assignment{round_.generation, member->rank, count, has_commits_, may_be_behind,
                                            member->slot ? job_.networks.address_of(member->host) : ""});
  }
  for (worker_record* spare : waiting) {
    if (spare->at != stage::waiting) continue;
    spare->generation = 0;
    spare->is_current = false;
    spare->rank = count++;
  }
  tally_.casualty.reset();
  phase_ = phase::forming;
  record("generation_forming");
}

GANGWAY_INLINE void role_group::finish() {
  tally_.finished = true;
  tally_.leavers.clear();
  for (auto& [id, worker] : job_.workers) {
    if (worker.role != role_) continue;
    if (worker.at != stage::done) {
      job_.dismiss(worker, "was dismissed, because the work is done");
      continue;
    }
    job_.advance(worker, stage::released);
    job_.tell(worker.link, release{});
    worker.generation = 0;
    worker.leave_by.reset();
    worker.work_over = true;
  }
}

}  // namespace gangway::detail::control
