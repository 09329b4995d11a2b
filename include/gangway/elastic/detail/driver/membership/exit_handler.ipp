#pragma once

#include <csignal>
#include <cstddef>
#include <string>
#include <utility>

#include <gangway/elastic/detail/driver/membership/exit_handler.hpp>
#include <gangway/elastic/detail/driver/state/root_cause.hpp>

namespace gangway::detail::control {

/// A worker's error goes into the record, which has little room.
inline wire_error shortened(wire_error failure) {
  std::size_t kept = 8000;
  if (failure.message.size() <= kept) return failure;
  while (kept > 0 && (static_cast<unsigned char>(failure.message[kept]) & 0xC0U) == 0x80U)
    --kept;  // Inside a character.
  failure.message.replace(kept, std::string::npos, "...");
  return failure;
}

GANGWAY_INLINE exit_handler::exit_handler(driver_state& job, scheduler& scheduling, failure_tracker& failures)
    : job_{job}, scheduler_{scheduling}, failures_{failures} {}

GANGWAY_INLINE void exit_handler::add_to(job_result& result) const {
  result.workers.assign(results_.begin(), results_.end());
  result.earlier_workers = results_dropped_;
}

GANGWAY_INLINE void exit_handler::on_goodbye(worker_record& worker, const std::optional<wire_error>& failure) {
  worker.said_goodbye = true;
  job_.saves.request();
  if (failure) {
    const wire_error cause = job_.saves.is_enabled() ? shortened(*failure) : *failure;
    job_.remove_worker(worker, fate::failed, cause);
    // After the role has finished, the others may be saving the model, so `on_late_failure` waits for them.
    if (is_fatal(failure->code) && !worker.is_failed_start && !worker.work_finished) {
      job_.stop(wire_error{cause.code, cause.message, worker.rank});
    }
  } else if (worker.stage == worker_stage::released || (worker.stage == worker_stage::preparing && worker.slot)) {
    finish(worker);
  } else {
    worker.no_replacement = true;
    job_.remove_worker(worker, fate::left, wire_error{errc::revoked, "has left"});
  }
}

GANGWAY_INLINE void exit_handler::on_disconnected(worker_record& worker) {
  // The agent reports whether a released worker has exited or was killed. An external one says goodbye at `exit`.
  if (worker.stage == worker_stage::released && worker.slot) return finish(worker);
  job_.remove_worker(worker, fate::lost, std::nullopt);
}

GANGWAY_INLINE void exit_handler::on_exited(worker_record& worker, const worker_exited& report) {
  if (!report.descendants_remain) job_.workers.mark_gone(worker);
  if (worker.status) return;
  if (!report.refusal.empty()) {
    job_.remove_worker(worker, fate::failed, wire_error{errc::system, report.refusal});
    if (!job_.has_started_any) job_.stop(wire_error{errc::system, report.refusal});
    return;
  }
  worker.status = report.status;
  // A dismissed worker exits with 0 too. To count it as finished would retire its slot for the rest of the job.
  const bool has_not_registered = worker.is_inherited && worker.stage == worker_stage::starting;
  if (has_not_registered && report.status.success() && job_.roles[worker.role].has_run && !scheduler_.gang_mode) {
    return job_.dismiss(worker, "has ended while the driver changed");
  }
  const bool may_end = worker.stage == worker_stage::starting || worker.stage == worker_stage::released;
  if (may_end && report.status.success()) return finish(worker);
  const int signal = report.status.signal;
  const bool is_killed = signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
  const fate ending = is_killed ? fate::lost : fate::failed;
  const wire_error cause{errc::peer_lost,
                         report.status.describe() + (report.status.success() ? " before the job had finished" : "")};
  if (worker.stage != worker_stage::departing) return job_.remove_worker(worker, ending, cause);
  const bool failed_after_finish = worker.ending == fate::finished && !report.status.success();
  if (!failed_after_finish && (worker.ending != fate::lost || worker.cause)) return;
  worker.ending = ending;
  worker.cause = cause;
  job_.report_loss(worker);
  if (failed_after_finish) job_.emit_loss(worker);
}

GANGWAY_INLINE void exit_handler::check_deadlines(worker_record& worker, bool must_register) {
  const job_options& options = job_.options;
  const duration silence = job_.now - worker.last_heard;
  if (worker.stage == worker_stage::departing && worker.kill_at) return kill_if_overdue(worker);
  if (worker.status) return;  // Only its descendants are left, and its agent ends them.
  if (silence >= options.heartbeat_timeout && (worker.connection != 0 || worker.paused)) {
    job_.signal(worker, SIGKILL, signal_purpose::evict);
    job_.drop(
        worker,
        fmt::format("froze or became unreachable: no heartbeat for {:g} s", in_seconds(options.heartbeat_timeout)),
        "frozen");
  } else if (worker.stage == worker_stage::starting && must_register && silence >= options.start_timeout) {
    job_.drop(worker,
              fmt::format("did not connect to the driver within the start timeout of {:g} s",
                          in_seconds(options.start_timeout)),
              "not_started");
  } else if (worker.leave_by && job_.now >= *worker.leave_by) {
    const bool awaited_commit = worker.stage == worker_stage::running;
    job_.drop(worker,
              fmt::format("did not leave within its grace period{}",
                          awaited_commit ? ", because its group made no commit" : ""),
              "grace_expired");
  }
}

GANGWAY_INLINE void exit_handler::on_gone(worker_record& worker) {
  // A released worker's connection closes without a goodbye if it calls `exit`, or dies. Only its agent can tell which.
  if (worker.ending == fate::finished && worker.slot && !worker.said_goodbye && !worker.status) {
    worker.ending = fate::lost;
    worker.cause = {errc::peer_lost, "was lost with its agent"};
    worker.loss_reason = "agent_lost";
    job_.emit_loss(worker);
  }
  job_.report_loss(worker);
  const bool had_no_group = worker.ending == fate::finished && !job_.roles[worker.role].finished;
  if (had_no_group && !(scheduler_.gang_mode && worker.generation != job_.generations)) {
    ++job_.roles[worker.role].finished_without_group;
  }
  if (worker.slot) {
    const bool is_permanent = worker.no_replacement || (had_no_group && !scheduler_.gang_mode);
    scheduler_.free_slot(worker, is_permanent || (worker.failed_or_lost() && !job_.options.replace_lost));
  }
  if (worker.pid != 0) record_result(worker);
  if (worker.failed_or_lost()) worker.work_finished ? on_late_failure(worker) : count_failure(worker);
}

GANGWAY_INLINE void exit_handler::on_late_failure(const worker_record& worker) {
  role_counters& counters = job_.roles[worker.role];
  wire_error cause{errc::job_failed, describe_departure(worker), worker.rank};
  if (!counters.finished) return job_.stop(cause);
  if (worker.ending == fate::lost && !counters.has_later_work) return;
  if (worker.ending == fate::lost)
    cause.message += " after worker::elastic() had returned, and that code cannot run again";
  if (worker.cause && is_fatal(worker.cause->code)) cause = {worker.cause->code, worker.cause->message, worker.rank};
  if (!counters.late_failure) counters.late_failure = std::move(cause);
}

GANGWAY_INLINE void exit_handler::on_unsaved_result(const worker_record& worker, std::string_view cause) {
  std::optional<wire_error>& failure = job_.roles[worker.role].late_failure;
  if (failure) return;
  failure = {errc::job_failed, fmt::format("the work has finished, but its last checkpoint was not written: {}", cause),
             worker.rank};
}

GANGWAY_INLINE void exit_handler::count_failure(const worker_record& worker) {
  // A fatal error is already the job's result. Do not also record it as the root cause.
  const bool has_ended_job = worker.cause && is_fatal(worker.cause->code) && !worker.is_failed_start;
  if (has_ended_job || job_.roles[worker.role].finished) return;
  const wire_error cause{errc::job_failed, describe_departure(worker), worker.rank};
  failure_report what{cause, worker.scheduled_at, worker.ending == fate::failed};
  what.was_stuck = worker.was_stuck();
  if (!worker.said_goodbye) what.details = last_words(worker);  // Otherwise its own error says why.
  // An unreachable host must not count against a job that is running on other hosts.
  const bool is_host_failure = worker.pid == 0 && worker.ending == fate::lost && job_.generations > 0;
  if (!is_host_failure && !worker.is_failed_start) {
    failures_.add(what, job_.now, job_.options);
  } else if (!is_host_failure) {
    // One that got as far as a roster has cost the others a regrouping. That counts, until they make progress again.
    if (worker.generation != 0) failures_.add({cause, worker.scheduled_at}, job_.now, job_.options);
    failures_.remember(what);
  }
  if (!worker.slot || job_.stopping) return;
  host_table& hosts = scheduler_.hosts;
  worker.is_failed_start ? hosts.record_failed_start(worker, what) : hosts.record_failure(hosts.of(worker), what);
}

GANGWAY_INLINE bool exit_handler::is_fatal(errc code) {
  return code == errc::invalid_argument || code == errc::out_of_range || code == errc::bad_input ||
         code == errc::unsupported || code == errc::mismatch || code == errc::job_failed;
}

GANGWAY_INLINE void exit_handler::finish(worker_record& worker) {
  worker.work_finished = true;
  job_.remove_worker(worker, fate::finished, wire_error{errc::revoked, "has finished"});
}

GANGWAY_INLINE void exit_handler::kill_if_overdue(worker_record& worker) {
  // A process in uninterruptible sleep survives SIGKILL. Stop waiting for it after this time.
  constexpr duration time_to_die = std::chrono::seconds{30};
  if (job_.now >= *worker.kill_at && !std::exchange(worker.killed, true))
    job_.signal(worker, SIGKILL, signal_purpose::evict);
  // Its other processes have a grace period of their own.
  if (job_.now - *worker.kill_at - time_to_die >= job_.options.grace_period) job_.workers.mark_gone(worker);
}

GANGWAY_INLINE void exit_handler::record_result(const worker_record& worker) {
  // A job may replace workers for months, so the list is bounded. Workers that last to the end are always listed.
  constexpr std::size_t max_results = 1000;
  if (results_.size() >= max_results && !job_.stopping && !worker.work_finished) {
    results_.pop_front();
    ++results_dropped_;
  }
  results_.push_back({job_.roles[worker.role].config.name, worker.rank, worker.host, worker.pid, worker.ending,
                      worker.status, worker.failed_or_lost() ? describe_departure(worker) : ""});
  if (worker.status) job_.emit("worker_exited", worker, {{"status", worker.status->shell_code()}});
}

}  // namespace gangway::detail::control
