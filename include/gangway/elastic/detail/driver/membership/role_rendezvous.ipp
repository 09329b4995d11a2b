#pragma once

#include <algorithm>
#include <utility>

#include <gangway/core/detail/deadlock.hpp>
#include <gangway/elastic/detail/driver/membership/drain.hpp>
#include <gangway/elastic/detail/driver/membership/role_rendezvous.hpp>

namespace gangway::detail::control {

inline wire_error members_left() { return {errc::revoked, "the other members have left this generation"}; }

GANGWAY_INLINE role_rendezvous::role_rendezvous(driver_state& job, host_table& hosts, failure_tracker& failures,
                                                std::size_t role)
    : job_{job},
      hosts_{hosts},
      failures_{failures},
      role_{role},
      counters_{job.roles[role]},
      planner_{job, hosts, role} {}

GANGWAY_INLINE void role_rendezvous::add_to(job_record& record) const {
  recorded_role& recorded = record.roles[role_];
  recorded.generation = planner_.is_recording() ? ++record.generations : current_.generation;
  recorded.run = run_;
  recorded.has_commits = most_commits_ > 0;
  recorded.has_later_work = counters_.finished && counters_.has_later_work;
}

GANGWAY_INLINE void role_rendezvous::restore(const recorded_role& recorded, std::string output) {
  inherited_output_ = std::move(output);
  run_ = recorded.run;
  counters_.has_later_work = recorded.has_later_work;
  most_commits_ = recorded.has_commits ? 1 : 0;
  current_ = {.generation = recorded.generation, .members = counters_.roster, .is_intact = true, .had_loss = true};
  if (is_first() || counters_.finished) return;
  downtime_.end(job_.now);
  downtime_.assume_work(job_.now);
  revoke({errc::revoked, "the driver has changed"});
}

GANGWAY_INLINE void role_rendezvous::on_attached(worker_record& worker, const worker_standing& standing) {
  if (counters_.finished) return job_.effects.send(worker.connection, release{});
  note_commits(worker, standing.commits);
  worker.has_joined = standing.last_joined.has_value();
  if (standing.last_joined && run_ == 0) run_ = standing.last_joined->run;
  const bool has_rank = standing.generation != 0 && !standing.is_waiting;
  if (standing.last_request) worker.keeps_checkpoints = standing.last_request->keeps_checkpoints;
  if (standing.generation != 0 && job_.is_taking_over) {
    worker.generation = standing.generation;
    worker.rank = standing.rank;
    if (has_rank) job_.workers.set_stage(worker, worker_stage::running);
  }
  if (has_rank) job_.effects.send(worker.connection, revocation{{errc::revoked, "the driver has changed"}});
  if (standing.is_waiting && standing.last_request) on_ready(worker, *standing.last_request);
  current_.return_by = job_.now + job_.options.progress_timeout.value_or(job_.options.elastic_timeout);
}

GANGWAY_INLINE void role_rendezvous::on_ready(worker_record& worker, const ready& request) {
  if (worker.stage == worker_stage::waiting || worker.stage >= worker_stage::released) return;
  const bool was_member = worker.stage >= worker_stage::forming;
  if (worker.stage >= worker_stage::running && current_.is_announced) {
    downtime_.note_work(job_.now - request.since_commit);
  }
  job_.workers.set_stage(worker, worker_stage::waiting);
  note_commits(worker, request.commits);
  worker.keeps_checkpoints = request.keeps_checkpoints;
  worker.holds_shards = request.holds_shards;
  if (!was_member) return;
  mesh_.on_connections_lost(request.lost_peers);
  if (!request.failure) return begin_ending();
  current_.failed_links.add(current_.members, worker.rank, request);
  // Do not use `peer_lost`: the other members would report it back as a link failure of their own.
  const wire_error cause{errc::revoked, request.failure->message, request.failure->rank};
  if (request.failure->code != errc::timed_out) return revoke(cause);
  if (!names_deadlock(cause.message)) return revoke_for_timeout(cause);
  revoke(cause);
  job_.stop(wire_error{errc::timed_out, cause.message, cause.rank});
}

GANGWAY_INLINE void role_rendezvous::on_joined(worker_record& worker, const joined& report) {
  if (worker.stage != worker_stage::forming) return;
  job_.workers.set_stage(worker, worker_stage::running);
  note_commits(worker, report.commits);
  worker.is_up_to_date = worker.has_joined = true;
  if (worker.slot) hosts_.of(worker).failed_starts = {};
  run_ = report.run;
  current_.first_commit = report.commits;
}

GANGWAY_INLINE void role_rendezvous::on_heartbeat(worker_record& worker, const heartbeat& beat) {
  note_commits(worker, beat.commits);
  if (!beat.progressed) return;
  current_.last_progress = worker.last_progress = job_.now;
  current_.has_committed = true;
  if (worker.slot) hosts_.note_commit(worker);
  // It is no progress to commit the same value, to repeat commits after a rollback, or to serve a role that is stuck.
  // A program that begins with a checkpoint gets one commit further after each rollback, without doing more.
  const bool was_rolled_back = current_.first_commit < current_.earlier_commits;
  const bool is_new = beat.commits > current_.earlier_commits + (was_rolled_back ? 1 : 0);
  if (!beat.changed || !is_new || counters_.config.auxiliary) return;
  failures_.note_progress();
  if (worker.slot) hosts_.of(worker).failures.note_progress();
}

GANGWAY_INLINE void role_rendezvous::on_publication(const worker_record& worker, const published_result& published) {
  job_.effects.send(worker.connection, output_ack{published.text.size()});
  if (worker.stage != worker_stage::running) return;
  current_.output.add(worker.rank, published);
  current_.last_progress = job_.now;
}

GANGWAY_INLINE void role_rendezvous::on_done(worker_record& worker, const done& report) {
  if (worker.stage != worker_stage::running) return;
  job_.workers.set_stage(worker, worker_stage::done);
  counters_.has_later_work |= !report.is_last_work;
  if (phase_ == phase::ending && !current_.revoked) revoke(members_left());
}

GANGWAY_INLINE void role_rendezvous::reconcile() {
  if (counters_.finished) return;
  if (job_.is_paused) {
    current_.last_progress = job_.now;
    current_.return_by = job_.now + job_.options.progress_timeout.value_or(job_.options.elastic_timeout);
  }
  revoke_on_loss();
  if (phase_ == phase::forming && counters_.count(worker_stage::forming) == 0 && !current_.is_hand_over) announce();
  if (phase_ == phase::forming || phase_ == phase::running) check_progress_timeout();
  if (phase_ == phase::running) supervise();
  if (phase_ == phase::ending) await_members();
  if (phase_ == phase::gathering && !job_.stopping) try_form();
}

GANGWAY_INLINE void role_rendezvous::note_commits(worker_record& worker, std::uint64_t commits) {
  worker.commits = commits;
  if (most_commits_ == 0 && commits > 0) job_.saves.request();
  most_commits_ = std::max(most_commits_, commits);
}

GANGWAY_INLINE void role_rendezvous::revoke_on_loss() {
  const auto first_loss = std::exchange(counters_.first_loss, std::nullopt);
  if (!first_loss || phase_ == phase::gathering) return;
  current_.had_loss = true;
  current_.is_intact = false;
  revoke(*first_loss);
}

GANGWAY_INLINE void role_rendezvous::begin_ending() {
  if (std::exchange(phase_, phase::ending) == phase::ending) return;
  current_.return_by = job_.now + job_.options.progress_timeout.value_or(job_.options.elastic_timeout);
  if (counters_.count(worker_stage::done) > 0) revoke(members_left());
}

GANGWAY_INLINE void role_rendezvous::revoke(const wire_error& cause) {
  if (current_.revoked) return;
  current_.revoked = cause;
  begin_ending();
  for_members([&](const worker_record& member) {
    if (member.stage != worker_stage::waiting) job_.effects.send(member.connection, revocation{cause});
  });
  emit("generation_revoked", {{"cause", cause.message}});
}

GANGWAY_INLINE void role_rendezvous::revoke_for_timeout(const wire_error& cause) {
  if (current_.revoked) return;
  revoke(cause);
  current_.has_timed_out = true;
  job_.warn(cause.message);
  failures_.add({cause, job_.now}, job_.now, job_.options);
}

GANGWAY_INLINE void role_rendezvous::emit(std::string name, event_fields more) {
  job_.emit(std::move(name), role_, current_.generation, size(), std::move(more));
}

GANGWAY_INLINE void role_rendezvous::announce() {
  phase_ = phase::running;
  current_.is_announced = counters_.has_run = true;
  failures_.note_recovery();
  mesh_.on_established();
  current_.last_progress = job_.now;
  std::vector<std::int64_t> pids;
  for_members([&](const worker_record& member) { pids.push_back(member.pid); });
  emit("generation_ready", {{"commit", static_cast<std::int64_t>(current_.first_commit)},
                            {"pids", pids},
                            {"time_lost", downtime_.end(job_.now)}});
}

GANGWAY_INLINE void role_rendezvous::check_progress_timeout() {
  const auto& limit = job_.options.progress_timeout;
  if (!limit || counters_.count(worker_stage::done) == size()) return;
  // A commit is reported with the next heartbeat, up to a quarter of the limit later.
  const duration allowance = phase_ == phase::forming ? job_.options.start_timeout : *limit / 4;
  if (job_.now - current_.last_progress <= *limit + allowance) return;
  revoke_for_timeout({errc::timed_out, fmt::format("the group has made no commit for {:g} s", in_seconds(*limit))});
  current_.return_by = job_.now + std::min(*limit, job_.options.heartbeat_timeout);
}

GANGWAY_INLINE void role_rendezvous::supervise() {
  if (counters_.count(worker_stage::done) == size()) return finish();
  warn_if_change_waits();
  const int reachable = fitting_size(counters_.config, size() + counters_.count(worker_stage::waiting));
  if (current_.notified ||
      (counters_.leavers.empty() && (reachable <= size() || planner_.awaits_stragglers(is_first()))))
    return;
  current_.notified = true;
  current_.notified_at = job_.now;
  current_.skips_reset =
      counters_.leavers.empty() && (reachable <= size_before_losses_ || !job_.options.growth_counts_as_reset);
  for_members([&](const worker_record& member) { job_.effects.send(member.connection, roster_change_notice{}); });
}

GANGWAY_INLINE void role_rendezvous::warn_if_change_waits() {
  // A group that has committed is probably just between two commits.
  const duration patience = current_.has_committed
                                ? std::chrono::seconds{60}
                                : std::min<duration>(std::chrono::seconds{5}, job_.options.heartbeat_timeout);
  if (job_.is_paused || !current_.notified_at || job_.now - *current_.notified_at < patience) return;
  current_.notified_at.reset();
  job_.warn(fmt::format(
      "a change of hosts or workers has waited {:g} s, because role {} has made no commit; workers join and leave only "
      "at state.commit()",
      in_seconds(patience), counters_.config.name));
}

GANGWAY_INLINE void role_rendezvous::await_members() {
  if (job_.now >= current_.return_by) {
    for_members([&](worker_record& member) {
      if (member.stage != worker_stage::waiting) {
        job_.drop(member, "is stuck: it did not return for the regrouping in time", "stuck");
      }
    });
    revoke_on_loss();
  }
  if (counters_.count(worker_stage::forming, worker_stage::done) > 0) return;
  if (current_.revoked && !current_.had_loss) evict_partitioned_member();
  phase_ = phase::gathering;
  size_before_losses_ = current_.revoked ? std::max(size_before_losses_, size()) : size_before_losses_;
  if (!current_.revoked && !current_.skips_reset) size_before_losses_ = 0;
  if (current_.is_hand_over && !current_.revoked) emit("shards_handed_over");
  if ((current_.revoked || !current_.skips_reset) && !current_.is_intact && !job_.draining) job_.count_reset();
}

GANGWAY_INLINE void role_rendezvous::evict_partitioned_member() {
  const bool has_failed_links = !current_.failed_links.empty();
  // A stream that was kept from an earlier generation may have died long ago. Only a new one can show a partition.
  for_members([&](const worker_record& member) {
    if (mesh_.has_stale_stream(member)) current_.failed_links.forget(member.id);
  });
  if (current_.failed_links.empty()) {
    if (current_.has_timed_out || has_failed_links) return;
    job_.warn(current_.revoked->message);
    return failures_.add({*current_.revoked, job_.now}, job_.now, job_.options);
  }
  worker_record* evicted = job_.workers.find(current_.failed_links.most_isolated());
  if (evicted == nullptr) return;
  job_.drop(*evicted, "was evicted, because it lost contact with another member", "evicted");
  bool is_between_hosts = false;
  for_members([&](const worker_record& other) {
    is_between_hosts |= other.host != evicted->host && current_.failed_links.contains(other.id, evicted->id);
  });
  if (is_between_hosts && evicted->slot) hosts_.note_eviction(*evicted);
}

GANGWAY_INLINE void role_rendezvous::try_form() {
  if (!planner_.let_leavers_go()) return;
  const bool has_nobody = counters_.count(worker_stage::queued, worker_stage::waiting) == 0;
  if (is_first() && counters_.finished_without_group > 0 && has_nobody) return finish();
  if (const auto next = planner_.plan(is_first())) form(*next);
}

GANGWAY_INLINE void role_rendezvous::form(const planned_roster& next) {
  const auto& [roster, handing_over] = next;
  counters_.has_later_work = false;
  int count = static_cast<int>(roster.size());
  const auto waiting = waiting_workers(job_, role_);
  if (current_.is_announced) downtime_.assume_work(current_.last_progress);
  current_ = {.generation = ++job_.generations, .earlier_commits = most_commits_, .last_progress = job_.now};
  current_.is_hand_over = current_.skips_reset = !handing_over.empty();
  const bool may_be_behind = std::ranges::none_of(roster, &worker_record::is_up_to_date);
  std::vector<std::string> addresses;
  addresses.reserve(roster.size());
  for (const worker_record* member : roster)
    addresses.push_back(member->slot ? job_.networks.address_of(member->host) : "");
  mesh_.plan(current_.generation, roster, addresses);
  for (worker_record* member : roster) {
    member->rank = size();
    member->generation = current_.generation;
    current_.members.push_back(member->id);
    job_.workers.set_stage(*member, worker_stage::forming);
    job_.effects.send(member->connection, rank_assignment{current_.generation, member->rank, count, most_commits_ > 0,
                                                          may_be_behind, member->listen_address, run_,
                                                          mesh_.plan_for(*member), handing_over.contains(member->id)});
  }
  for (worker_record* spare : waiting) {
    if (spare->stage != worker_stage::waiting) continue;
    spare->generation = 0;
    spare->is_up_to_date = false;
    spare->rank = count++;
  }
  counters_.first_loss.reset();
  phase_ = phase::forming;
  emit("generation_forming");
}

GANGWAY_INLINE void role_rendezvous::finish() {
  counters_.finished = true;
  counters_.leavers.clear();
  for (auto& [id, worker] : job_.workers) {
    if (worker.role != role_) continue;
    if (worker.stage != worker_stage::done) {
      job_.dismiss(worker, "was dismissed, because the work is done");
      continue;
    }
    job_.workers.set_stage(worker, worker_stage::released);
    job_.push_once_saved(send_message{worker.connection, release{}});
    worker.generation = 0;
    worker.leave_by.reset();
    worker.work_finished = true;
  }
}

}  // namespace gangway::detail::control
