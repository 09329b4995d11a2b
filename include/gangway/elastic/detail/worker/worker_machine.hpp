#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>
#include <gangway/elastic/detail/worker/result_sender.hpp>

namespace gangway::detail::control {

/// A worker's side of the control protocol, as a state machine with no I/O and no clock. The connection feeds it
/// messages and ticks, the worker's program reports its progress, and both then read its outputs.
class worker_machine {
 public:
  worker_machine(clock::time_point now, worker_hello hello, duration timeout, bool may_fail_over = false);

  // Inputs from the connection.

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);
  clock::time_point next_tick() const { return std::min(session_.next_tick(), save_at_); }
  void disconnected(wire_error cause);

  /// Another driver has taken over.
  void attach(clock::time_point now, const std::vector<route>& routes);
  bool is_detached() const { return session_.is_detached(); }

  /// No successor will come for this worker: its agent is about to kill it.
  void abandon() { session_.end({errc::peer_lost, "the driver is gone, and no other has taken this worker over"}); }

  bool has_messages() const { return session_.has_messages(); }
  std::vector<message> take_messages() { return session_.take_messages(); }

  // Inputs from the program.

  /// Gives up the current assignment, if any, and asks for the next.
  void request_assignment(ready request);

  /// Reports that the group has formed and the state is synced.
  void join(joined report);

  /// Reports that every member has reached a commit, with the state's commit count and whether the value has changed.
  void on_commit(std::uint64_t commits, bool changed);

  void publish(std::string text, bool is_part = false);
  void emit(worker_event what) { session_.send(std::move(what)); }
  void finish();

  /// Says that the program will do nothing that matters after `worker::elastic`.
  void end_with_work() { ends_with_work_ = true; }

  void leave(bool is_voluntary);

  /// Leaves the job at once. The driver answers by closing the connection.
  void send_goodbye(std::optional<wire_error> failure);

  // Outputs.

  const std::optional<session_config>& config() const { return session_.config(); }
  const std::optional<rank_assignment>& assignment() const { return assignment_; }
  bool is_admitted() const { return session_.is_admitted(); }
  bool released() const { return released_; }
  bool change_pending() const { return change_pending_; }
  std::uint64_t reports_acked() const { return reports_acked_; }

  bool is_paused() const { return session_.pause() != pause_reason::none; }

  /// Why this worker is no longer in the job.
  const std::optional<wire_error>& end_cause() const { return session_.end_cause(); }

  /// The last agreed commit must be saved now. Either this worker is out of the job, or a regrouping is slow, and the
  /// driver may kill a worker that is late for one.
  bool must_save() const { return end_cause() || is_regrouping_slow_; }

  bool was_dismissed() const { return end_cause() && end_cause()->code == errc::revoked && !failed_; }

  /// If set, the worker's group must be revoked for this cause, even if it is still forming.
  const std::optional<wire_error>& interruption() const { return end_cause() ? end_cause() : revocation_; }

 private:
  static constexpr duration slow_regrouping = std::chrono::milliseconds{250};

  void send_heartbeat();

  /// A group must not commit without a driver, or a successor could not know that it has stopped.
  void leave_group_of_lost_driver();

  driver_session session_;
  worker_hello hello_;
  worker_standing standing_;
  std::optional<leaving> notice_;
  result_sender result_;
  std::optional<rank_assignment> assignment_;
  std::optional<wire_error> revocation_;
  std::uint64_t reports_acked_ = 0;
  clock::time_point now_;  ///< Of the last input.
  clock::time_point save_at_ = clock::time_point::max();
  heartbeat unreported_;  ///< The commits since the last heartbeat.
  heartbeat reported_;    ///< Those before it, in this generation.
  bool change_pending_ = false;
  bool ends_with_work_ = false;
  bool is_done_ = false;
  bool released_ = false;
  bool is_regrouping_slow_ = false;
  bool failed_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/worker_machine.ipp>
#endif
