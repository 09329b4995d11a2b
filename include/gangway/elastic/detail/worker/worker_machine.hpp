#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/worker/result_sender.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>

namespace gangway::detail::control {

/// A worker's side of the control protocol, as a state machine with no I/O and no clock. The connection feeds it
/// messages and ticks, the worker's program reports its progress, and both then read its outputs.
class worker_machine {
 public:
  worker_machine(clock::time_point now, worker_hello hello, duration timeout);

  // Inputs from the connection.

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);
  clock::time_point next_tick() const { return session_.next_tick(); }
  void disconnected(wire_error cause) { session_.end(std::move(cause)); }
  bool has_messages() const { return session_.has_messages(); }
  std::vector<message> take_messages() { return session_.take_messages(); }

  // Inputs from the program.

  /// Gives up the current assignment, if any, and asks for the next.
  void request_assignment(ready request);

  /// Reports that the group has formed and the state is synced.
  void join(std::uint64_t commits);

  /// Call it in each commit, with the state's commit count. Returns true if the roster must change at this commit.
  bool on_commit(std::uint64_t commits);

  void publish(std::string text, bool is_part = false);
  void emit(worker_event what) { session_.send(std::move(what)); }
  void finish();
  void leave(bool is_voluntary) { session_.send(leaving{is_voluntary}); }

  /// Leaves the job at once. The driver answers by closing the connection.
  void send_goodbye(std::optional<wire_error> failure);

  // Outputs.

  const std::optional<session_config>& config() const { return session_.config(); }
  const std::optional<rank_assignment>& assignment() const { return assignment_; }
  bool released() const { return released_; }
  bool must_checkpoint() const { return must_checkpoint_; }
  std::uint64_t reports_acked() const { return reports_acked_; }

  /// Why this worker is no longer in the job.
  bool is_paused() const { return session_.is_paused(); }
  const std::optional<wire_error>& end_cause() const { return session_.end_cause(); }

  bool was_dismissed() const { return end_cause() && end_cause()->code == errc::revoked && !failed_; }

  /// If set, the worker's group must be revoked for this cause, even if it is still forming.
  const std::optional<wire_error>& interruption() const { return end_cause() ? end_cause() : revocation_; }

 private:
  void send_heartbeat() { session_.send(heartbeat{commits_, std::exchange(progressed_, false)}); }

  driver_session session_;
  result_sender result_;
  std::optional<rank_assignment> assignment_;
  std::optional<wire_error> revocation_;
  std::uint64_t commits_ = 0;
  std::uint64_t reports_acked_ = 0;
  bool committed_ = false;   ///< It has reached a commit in this generation.
  bool progressed_ = false;  ///< It has reached a commit since the last heartbeat.
  bool change_pending_ = false;
  bool released_ = false;
  bool must_checkpoint_ = false;
  bool failed_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/worker_machine.ipp>
#endif
