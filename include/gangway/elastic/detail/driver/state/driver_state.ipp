#pragma once

#include <algorithm>
#include <csignal>
#include <utility>

#include <gangway/elastic/detail/driver/state/driver_state.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE driver_state::driver_state(job_options given, clock::time_point start)
    : options{std::move(given)}, now{start} {
  for (role& config : roles_of(options)) roles.push_back({.config = std::move(config)});
}

GANGWAY_INLINE void driver_state::push_once_saved(effect next) {
  saves.after_saving([this, next = std::move(next)]() mutable { effects.push(std::move(next)); });
}

GANGWAY_INLINE void driver_state::emit(std::string name, event_fields fields) {
  effects.push(event{.name = std::move(name), .fields = std::move(fields)});
}

GANGWAY_INLINE void driver_state::emit(std::string name, const worker_record& worker, event_fields more) {
  more.insert(
      more.begin(),
      {{"rank", worker.rank}, {"pid", worker.pid}, {"host", worker.host}, {"role", roles[worker.role].config.name}});
  emit(std::move(name), std::move(more));
}

GANGWAY_INLINE void driver_state::emit(std::string name, std::size_t role, std::uint64_t generation, int size,
                                       event_fields more) {
  const auto number = static_cast<std::int64_t>(generation);
  more.insert(more.begin(), {{"generation", number}, {"size", size}, {"role", roles[role].config.name}});
  emit(std::move(name), std::move(more));
}

GANGWAY_INLINE void driver_state::emit_loss(const worker_record& worker) {
  ++lost_workers;
  const char* reason = worker.ending == fate::failed ? "failed" : worker.loss_reason;
  emit("worker_lost", worker, {{"cause", describe_departure(worker)}, {"reason", reason}});
}

GANGWAY_INLINE void driver_state::warn(std::string cause) { warnings_.push_back(std::move(cause)); }

GANGWAY_INLINE void driver_state::report_loss(worker_record& worker) {
  if (!worker.failed_or_lost() || std::exchange(worker.is_loss_reported, true) || losses_of_step_++ > 0) return;
  first_loss_of_step_ = describe_departure(worker);
  if (worker.is_failed_start && options.replace_lost) {
    first_loss_of_step_ += "; the job goes on, and will try again to start a worker";
  }
}

GANGWAY_INLINE void driver_state::emit_warnings() {
  if (const int losses = std::exchange(losses_of_step_, 0); losses > 0) {
    warnings_.insert(warnings_.begin(),
                     first_loss_of_step_ + (losses > 1 ? fmt::format(" (and {} more)", losses - 1) : ""));
  }
  for (std::string& cause : std::exchange(warnings_, {})) {
    if (!stopping && !awaits_root_cause) emit("job_warning", {{"cause", std::move(cause)}});
  }
}

GANGWAY_INLINE void driver_state::signal(const worker_record& worker, int number, signal_purpose purpose) {
  if (worker.agent_connection == 0) return;
  send_message order{worker.agent_connection, signal_worker{worker.id, number, purpose}};
  purpose == signal_purpose::forward ? effects.push(std::move(order)) : push_once_saved(std::move(order));
}

GANGWAY_INLINE void driver_state::request_leave(worker_record& worker, duration timeout) {
  if (worker.stage >= worker_stage::released) return;
  worker.leave_by = std::min(worker.leave_by.value_or(clock::time_point::max()), now + timeout);
  roles[worker.role].leavers.insert(worker.id);
  has_new_leaver = true;
  const bool has_no_state = worker.generation == 0 && worker.commits == 0;
  if (worker.stage < worker_stage::waiting || has_no_state) allow_leave(worker);
}

GANGWAY_INLINE void driver_state::allow_leave(worker_record& worker) {
  remove_worker(worker, fate::left, wire_error{errc::revoked, "was asked to leave"});
}

GANGWAY_INLINE void driver_state::dismiss(worker_record& worker, std::string why) {
  remove_worker(worker, fate::dismissed, wire_error{errc::revoked, std::move(why)});
}

GANGWAY_INLINE void driver_state::drop(worker_record& worker, std::string why, const char* reason) {
  if (worker.stage != worker_stage::departing) worker.loss_reason = reason;
  remove_worker(worker, fate::lost, wire_error{errc::peer_lost, std::move(why)});
}

GANGWAY_INLINE void driver_state::remove_worker(worker_record& worker, fate ending, std::optional<wire_error> cause) {
  if (worker.stage == worker_stage::departing) return;
  role_counters& counters = roles[worker.role];
  const bool is_planned = ending == fate::finished || (worker.stage == worker_stage::waiting && ending == fate::left);
  const bool was_started = worker.stage != worker_stage::queued;
  workers.set_stage(worker, worker_stage::departing);
  counters.leavers.erase(worker.id);
  worker.ending = ending;
  worker.departed_at = now;
  worker.cause = std::move(cause);
  if (worker.generation != 0 && !is_planned && !counters.first_loss) {
    counters.first_loss = wire_error{errc::peer_lost, describe_departure(worker), worker.rank};
  }
  worker.is_failed_start = worker.failed_or_lost() && !worker.has_joined && goes_on_without(worker);
  if (worker.failed_or_lost() && was_started) emit_loss(worker);
  // Without a cause, the report waits for the exit status, which tells a crash from a kill.
  if (worker.cause) report_loss(worker);
  if (ending == fate::left && was_started) emit("worker_left", worker);
  terminate(worker);
  if (worker.failed_or_lost() && options.drop_hosts_whole && was_started && !worker.is_failed_start)
    dismiss_others_on_host(worker);
}

GANGWAY_INLINE void driver_state::stop(std::optional<wire_error> why, int signal) {
  if (std::exchange(stopping, true)) return;
  failure = std::move(why);
  stop_signal_ = signal;
  for (auto& [id, worker] : workers) {
    if (worker.stage == worker_stage::departing && !worker.kill_at && !worker.gone) {
      if (!worker.status) worker.ending = fate::dismissed;  // It has finished its work, but has not exited.
      terminate(worker);
    }
    dismiss(worker, "was dismissed, because the job has ended");
  }
}

GANGWAY_INLINE bool driver_state::count_reset() {
  if (options.reset_limit && resets >= *options.reset_limit) {
    lacked_resets |= !stopping;
    stop(wire_error{errc::job_failed, fmt::format("the job has reached its reset limit of {}", resets)});
    return false;
  }
  ++resets;
  return true;
}

GANGWAY_INLINE void driver_state::terminate(worker_record& worker) {
  constexpr duration time_to_exit = std::chrono::seconds{5};
  const connection_id connection = std::exchange(worker.connection, 0);
  if (connection != 0) {
    // A worker that has said goodbye only waits for the connection to close.
    const auto push = [&](effect next) {
      worker.said_goodbye ? effects.push(std::move(next)) : push_once_saved(std::move(next));
    };
    push(send_message{connection, dismissal{{errc::revoked, describe_departure(worker)}}});
    const bool is_needed_no_more = stopping || roles[worker.role].finished;
    const bool is_eviction = worker.ending == fate::lost || (worker.ending == fate::dismissed && !is_needed_no_more);
    push(close_connection{connection, is_eviction});
  }
  if (worker.agent_connection == 0) return workers.mark_gone(worker);
  if (worker.status) {  // Only its descendants are left, and its agent ends them.
    if (stop_signal_ != 0) signal(worker, stop_signal_, signal_purpose::stop);
    return;
  }
  if (worker.ending == fate::finished) return;
  const bool is_signalled = stop_signal_ != 0 || connection == 0;
  const bool may_save = is_signalled || worker.ending == fate::left || (worker.keeps_checkpoints && worker.commits > 0);
  worker.kill_at = now + (may_save ? options.grace_period : std::min(options.grace_period, time_to_exit));
  if (worker.ending == fate::lost) {
    worker.kill_at = now;
    worker.killed = true;
    // Only the program of a stuck worker hangs. Its commit may be the last copy, and it can still save that.
    const bool can_save = worker.keeps_checkpoints && worker.was_stuck();
    signal(worker, SIGKILL, can_save ? signal_purpose::abandon : signal_purpose::evict);
  } else if (is_signalled) {
    signal(worker, stop_signal_ != 0 ? stop_signal_ : worker.stop_signal, signal_purpose::stop);
  }
}

GANGWAY_INLINE void driver_state::dismiss_others_on_host(const worker_record& lost) {
  for (auto& [id, worker] : workers) {
    if (worker.host != lost.host || worker.stage == worker_stage::queued || worker.stage >= worker_stage::released) {
      continue;
    }
    worker.no_replacement = !options.replace_lost;
    dismiss(worker, "was dismissed, because its host lost " + lost.name());
  }
}

GANGWAY_INLINE bool driver_state::goes_on_without(const worker_record& newcomer) const {
  if (!roles[newcomer.role].has_run) return false;
  return std::ranges::any_of(workers, [&](const auto& entry) {
    const worker_record& other = entry.second;
    // If it failed while its own role's group formed, that group has nobody who could resume the role's work.
    const bool is_relevant = other.role == newcomer.role || newcomer.generation == 0;
    const bool has_work = other.stage > worker_stage::waiting || other.commits > 0 || other.generation != 0;
    return is_relevant && other.has_joined && other.stage < worker_stage::departing && has_work;
  });
}

GANGWAY_INLINE std::string describe_departure(const worker_record& worker) {
  if (!worker.cause) return worker.name() + " died";
  if (worker.ending != fate::failed || worker.cause->code == errc::peer_lost) {
    return worker.name() + ' ' + worker.cause->message;
  }
  return fmt::format("{}, in {}", worker.cause->message, worker.name());
}

}  // namespace gangway::detail::control
