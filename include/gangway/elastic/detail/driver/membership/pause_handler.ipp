#pragma once

#include <csignal>
#include <utility>

#include <gangway/elastic/detail/driver/membership/pause_handler.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void pause_handler::suspend(connection_id requester, std::function<void()> on_suspended) {
  requesters_.insert(requester);
  if (on_suspended) on_suspended_ = std::move(on_suspended);
  if (phase_ != phase::running) return;
  was_ending_ = is_ending();
  enter(phase::announcing);
}

GANGWAY_INLINE void pause_handler::resume(connection_id requester) {
  if (requesters_.erase(requester) > 0 && requesters_.empty()) continue_workers();
}

GANGWAY_INLINE void pause_handler::continue_workers() {
  requesters_.clear();
  if (std::exchange(phase_, phase::running) == phase::suspended) job_.emit("job_resumed", event_fields{});
  on_suspended_ = nullptr;
  for (const worker_id id : std::exchange(stopped_, {})) {
    if (const worker_record* worker = job_.workers.find(id)) job_.signal(*worker, SIGCONT);
  }
}

GANGWAY_INLINE void pause_handler::on_paused(worker_record& worker, const worker_paused& report) {
  worker.paused = report.paused;
  if (worker.connection == 0) worker.last_heard = job_.now;
  // Nothing waits for a worker that has ended, and LeakSanitizer stops each one then.
  if (worker.stage == worker_stage::departing) return;
  if (report.by_debugger && debugged_.insert(worker.id).second) {
    job_.emit("debugger_stopped", worker);
    job_.warn(worker.name() + " is stopped by a debugger; the job waits for it, and its timeouts are paused");
  }
  if (!report.by_debugger && debugged_.erase(worker.id) > 0) job_.emit("debugger_continued", worker);
}

GANGWAY_INLINE bool pause_handler::tick() {
  if (phase_ != phase::running && is_ending() && !was_ending_) continue_workers();
  if (phase_ != phase::running && reason_ == pause_reason::suspended) advance();
  std::erase_if(debugged_, [&](worker_id id) {
    const worker_record* worker = job_.workers.find(id);
    return worker == nullptr || worker->stage == worker_stage::departing;
  });
  const pause_reason before = reason_;
  reason_ = phase_ != phase::running ? pause_reason::suspended
            : debugged_.empty()      ? pause_reason::none
                                     : pause_reason::debugger;
  job_.is_paused = reason_ != pause_reason::none;
  job_.is_suspended = reason_ == pause_reason::suspended;
  const duration elapsed = job_.now - std::exchange(last_tick_, job_.now);
  if (before == pause_reason::none) return job_.is_paused;
  const bool was_suspended = before == pause_reason::suspended;
  for (auto& [id, worker] : job_.workers) {
    worker.last_progress = job_.now;
    if (was_suspended || debugged_.contains(id)) worker.last_heard = job_.now;
    if (worker.leave_by) *worker.leave_by += elapsed;
    if (was_suspended && worker.kill_at) *worker.kill_at += elapsed;
  }
  return reason_ != before;
}

GANGWAY_INLINE void pause_handler::add_reason(effect& outgoing) const {
  auto* sent = std::get_if<send_message>(&outgoing);
  if (auto* beat = sent != nullptr ? std::get_if<heartbeat>(&sent->what) : nullptr) beat->pause = reason_;
}

GANGWAY_INLINE void pause_handler::enter(phase next) {
  phase_ = next;
  phase_deadline_ = job_.now + phase_timeout;
}

GANGWAY_INLINE void pause_handler::advance() {
  const bool is_overdue = job_.now >= phase_deadline_;
  if (phase_ == phase::announcing) {
    for (const role_counters& each : job_.roles) {
      if (each.count(worker_stage::forming) > 0 && !is_overdue) return;
    }
    enter(phase::stopping);
    return advance();
  }
  bool all_have_stopped = true;
  for (const auto& [id, worker] : job_.workers) {
    if (worker.agent_connection == 0) continue;
    const bool is_new = stopped_.insert(id).second;
    if (is_new) job_.signal(worker, SIGSTOP);
    all_have_stopped &= !is_new && (worker.paused || worker.status || debugged_.contains(id));
  }
  if (phase_ == phase::stopping && (all_have_stopped || is_overdue)) {
    enter(phase::suspended);
    job_.emit("job_suspended", event_fields{});
  }
  if (phase_ == phase::suspended && on_suspended_) std::exchange(on_suspended_, nullptr)();
}

}  // namespace gangway::detail::control
