#pragma once

#include <gangway/elastic/detail/worker/worker_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE worker_machine::worker_machine(clock::time_point now, worker_hello hello, duration timeout,
                                              bool may_fail_over)
    : session_{now, hello, timeout, may_fail_over}, hello_{std::move(hello)}, now_{now} {}

GANGWAY_INLINE void worker_machine::receive(clock::time_point now, const message& what) {
  session_.receive(now_ = now, what);
  if (end_cause()) return;
  if (const auto* assigned = std::get_if<rank_assignment>(&what)) {
    assignment_ = *assigned;
    standing_.generation = assigned->generation;
    standing_.rank = assigned->rank;
    standing_.is_waiting = false;
  }
  if (const auto* taken = std::get_if<output_ack>(&what)) {
    reports_acked_ += taken->bytes == 0 ? 1 : 0;
    result_.on_ack(taken->bytes);
    result_.send(session_);
  }
  // Without an assignment, the messages below are about a generation that this worker has already left.
  if (!assignment_) return;
  if (const auto* revoked = std::get_if<revocation>(&what)) revocation_ = revoked->cause;
  change_pending_ |= std::holds_alternative<roster_change_notice>(what);
  released_ |= std::holds_alternative<release>(what);
  if ((revocation_ || change_pending_) && !is_regrouping_slow_) save_at_ = std::min(save_at_, now + slow_regrouping);
}

GANGWAY_INLINE void worker_machine::tick(clock::time_point now) {
  now_ = now;
  if (session_.tick(now)) send_heartbeat();
  if (is_detached()) leave_group_of_lost_driver();
  if (now < save_at_) return;
  save_at_ = clock::time_point::max();
  is_regrouping_slow_ = true;
}

GANGWAY_INLINE void worker_machine::disconnected(wire_error cause) {
  session_.disconnected(std::move(cause));
  if (is_detached()) leave_group_of_lost_driver();
}

GANGWAY_INLINE void worker_machine::attach(clock::time_point now, const std::vector<route>& /*routes*/) {
  now_ = now;
  leave_group_of_lost_driver();
  result_ = {};
  if (config()) hello_.standing = standing_;
  session_.attach(hello_);
  if (notice_) session_.send(*notice_);
}

GANGWAY_INLINE void worker_machine::leave_group_of_lost_driver() {
  if (released_) return;
  if (!is_regrouping_slow_) save_at_ = std::min(save_at_, now_ + slow_regrouping);
  // The others may have been released. Only the successor knows, from the record.
  if (!assignment_ || is_done_ || revocation_) return;
  revocation_ = {errc::revoked, "the driver was lost"};
}

GANGWAY_INLINE void worker_machine::send_heartbeat() {
  reported_.progressed |= unreported_.progressed;
  reported_.changed |= unreported_.changed;
  unreported_.commits = standing_.commits;
  session_.send(std::exchange(unreported_, {}));
}

GANGWAY_INLINE void worker_machine::request_assignment(ready request) {
  assignment_.reset();
  revocation_.reset();
  result_.reset();
  if (unreported_.progressed) send_heartbeat();
  reported_ = {};
  change_pending_ = is_done_ = false;
  standing_.last_request = request;
  standing_.is_waiting = true;
  standing_.commits = request.commits;
  session_.send(std::move(request));
}

GANGWAY_INLINE void worker_machine::join(joined report) {
  standing_.commits = report.commits;
  standing_.last_joined = report;
  if (!revocation_ && !change_pending_) {
    save_at_ = clock::time_point::max();
    is_regrouping_slow_ = false;
  }
  session_.send(report);
}

GANGWAY_INLINE void worker_machine::on_commit(std::uint64_t commits, bool changed) {
  standing_.commits = commits;
  unreported_.progressed = true;
  unreported_.changed |= changed;
  // Tell the driver at once that the job has a commit that it could lose, and that this generation makes progress.
  if (!reported_.progressed || (changed && !reported_.changed)) send_heartbeat();
}

GANGWAY_INLINE void worker_machine::publish(std::string text, bool is_part) {
  result_.add(std::move(text), is_part);
  result_.send(session_);
}

GANGWAY_INLINE void worker_machine::finish() {
  is_done_ = true;
  result_.close({ends_with_work_});
  result_.send(session_);
}

GANGWAY_INLINE void worker_machine::leave(bool is_voluntary) {
  notice_ = {is_voluntary || (notice_ && notice_->is_voluntary)};
  session_.send(*notice_);
}

GANGWAY_INLINE void worker_machine::send_goodbye(std::optional<wire_error> failure) {
  wire_error cause = failure.value_or(wire_error{errc::revoked, "this worker has left the job"});
  failed_ |= failure && !end_cause();
  if (unreported_.progressed) send_heartbeat();
  session_.send(goodbye{std::move(failure)});
  session_.end(std::move(cause));
}

}  // namespace gangway::detail::control
