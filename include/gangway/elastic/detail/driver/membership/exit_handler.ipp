#pragma once

#include <gangway/elastic/detail/driver/membership/exit_handler.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE departures::departures(registry& job, staffing& staff, failure_record& failures)
    : job_{job}, staff_{staff}, failures_{failures} {}

GANGWAY_INLINE void departures::list_in(job_result& result) const {
  result.workers.assign(results_.begin(), results_.end());
  result.earlier_workers = results_dropped_;
}

GANGWAY_INLINE void departures::said_goodbye(worker_record& worker, const std::optional<wire_error>& failure) {
  if (failure) {
    job_.retire(worker, fate::failed, failure);
    if (is_hopeless(failure->code)) job_.stop(wire_error{failure->code, failure->message, worker.rank});
  } else if (worker.at == stage::released || (worker.at == stage::preparing && worker.slot)) {
    finish(worker);
  } else {
    worker.for_good = true;
    job_.retire(worker, fate::left, wire_error{errc::revoked, "has left"});
  }
}

GANGWAY_INLINE void departures::vanished(worker_record& worker) {
  if (worker.at == stage::released) return finish(worker);
  job_.retire(worker, fate::lost, std::nullopt);
}

GANGWAY_INLINE void departures::exited(worker_record& worker, const worker_exited& news) {
  job_.write_off(worker);
  if (!news.refusal.empty()) {
    job_.retire(worker, fate::failed, wire_error{errc::system, news.refusal});
    if (!job_.has_started_any) job_.stop(wire_error{errc::system, news.refusal});
    return;
  }
  worker.status = news.status;
  const bool may_end = worker.at == stage::starting || worker.at == stage::released;
  if (may_end && news.status.success()) return finish(worker);
  const int signal = news.status.signal;
  const bool is_killed = signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
  const fate ending = is_killed ? fate::lost : fate::failed;
  const wire_error cause{errc::peer_lost, news.status.describe() + (news.status.success() ? " in mid-job" : "")};
  if (worker.at != stage::departing) return job_.retire(worker, ending, cause);
  const bool spoils_finish = worker.ending == fate::finished && !news.status.success();
  if (!spoils_finish && (worker.ending != fate::lost || worker.cause)) return;
  worker.ending = ending;
  worker.cause = cause;
  if (spoils_finish) job_.record("worker_lost", worker, {{"cause", registry::account_of(worker)}});
}

GANGWAY_INLINE void departures::tick(worker_record& worker, bool must_say_hello) {
  const job_options& options = job_.options;
  const duration silence = job_.now - worker.heard;
  if (worker.at == stage::departing && worker.kill_at) return hurry(worker);
  if (silence >= options.heartbeat_timeout && (worker.link != 0 || worker.paused)) {
    job_.signal(worker, SIGKILL);
    job_.drop(worker,
              fmt::format("froze or was cut off: no heartbeat for {:g} s", in_seconds(options.heartbeat_timeout)));
  } else if (worker.at == stage::starting && must_say_hello && silence >= options.start_timeout) {
    job_.drop(worker, fmt::format("did not join within {:g} s", in_seconds(options.start_timeout)));
  } else if (worker.leave_by && job_.now >= *worker.leave_by) {
    job_.drop(worker, "did not manage to leave within its grace period");
  }
}

GANGWAY_INLINE void departures::account_for(const worker_record& worker, bool has_published) {
  const bool is_volunteer = worker.ending == fate::finished && !job_.roles[worker.role].finished;
  if (is_volunteer && !(staff_.holds_workers && worker.generation != job_.generations)) {
    ++job_.roles[worker.role].volunteers;
  }
  if (worker.slot) {
    const bool is_forgone = worker.for_good || (is_volunteer && !staff_.holds_workers);
    staff_.vacate(worker, is_forgone || (worker.broke() && !job_.options.replace_lost));
  }
  if (worker.pid != 0) write_result(worker);
  // A hopeless error is the verdict already, and must not pass for the failure that led to it.
  if (!worker.broke() || (worker.cause && is_hopeless(worker.cause->code))) return;
  const wire_error cause{errc::job_failed, registry::account_of(worker), worker.rank};
  if (worker.work_over) {
    // Nobody can do again what followed the body. That matters unless the result is safe with the driver.
    if (worker.ending == fate::failed || !has_published) job_.stop(cause);
    return;
  }
  const mishap what{cause, worker.hired, worker.ending == fate::failed};
  // A host that cannot be reached must not end a job that runs well on the others.
  const bool is_hosts_alone = worker.pid == 0 && worker.ending == fate::lost && job_.generations > 0;
  if (!is_hosts_alone) failures_.add(what, job_.now, job_.options);
  if (worker.slot && !job_.stopping) staff_.hosts.charge(staff_.hosts.of(worker), what);
}

GANGWAY_INLINE bool departures::is_hopeless(errc code) {
  return code == errc::invalid_argument || code == errc::out_of_range || code == errc::bad_input ||
         code == errc::unsupported || code == errc::mismatch || code == errc::job_failed;
}

GANGWAY_INLINE void departures::finish(worker_record& worker) {
  worker.work_over = true;
  job_.retire(worker, fate::finished, wire_error{errc::revoked, "has finished"});
}

GANGWAY_INLINE void departures::hurry(worker_record& worker) {
  // A process that is stuck in the kernel outlasts SIGKILL, and must not hold up the job for ever.
  constexpr duration time_to_die = std::chrono::seconds{30};
  if (job_.now >= *worker.kill_at && !std::exchange(worker.killed, true)) job_.signal(worker, SIGKILL);
  if (job_.now >= *worker.kill_at + time_to_die) job_.write_off(worker);
}

GANGWAY_INLINE void departures::write_result(const worker_record& worker) {
  // A job may replace workers for months. Those that see its end are all listed, however many.
  constexpr std::size_t most_remembered = 1000;
  if (results_.size() >= most_remembered && !job_.stopping && !worker.work_over) {
    results_.pop_front();
    ++results_dropped_;
  }
  results_.push_back({job_.roles[worker.role].sizes.name, worker.rank, worker.host, worker.pid, worker.ending,
                      worker.status, worker.broke() ? registry::account_of(worker) : ""});
  if (worker.status) job_.record("worker_exited", worker, {{"status", worker.status->shell_code()}});
}

}  // namespace gangway::detail::control
