#pragma once

#include <gangway/elastic/detail/worker/worker_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE worker_machine::worker_machine(clock::time_point now, worker_hello hello, duration timeout)
    : session_{now, std::move(hello), timeout} {}

GANGWAY_INLINE void worker_machine::receive(clock::time_point now, const message& what) {
  session_.receive(now, what);
  if (end_cause()) return;
  if (const auto* assigned = std::get_if<rank_assignment>(&what)) assignment_ = *assigned;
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
  if (session_.tick(now)) send_heartbeat();
  if (now < save_at_) return;
  save_at_ = clock::time_point::max();
  is_regrouping_slow_ = true;
}

GANGWAY_INLINE void worker_machine::send_heartbeat() {
  reported_.progressed |= unreported_.progressed;
  reported_.changed |= unreported_.changed;
  unreported_.commits = commits_;
  session_.send(std::exchange(unreported_, {}));
}

GANGWAY_INLINE void worker_machine::request_assignment(ready request) {
  assignment_.reset();
  revocation_.reset();
  result_.reset();
  if (unreported_.progressed) send_heartbeat();
  reported_ = {};
  change_pending_ = false;
  commits_ = request.commits;
  session_.send(std::move(request));
}

GANGWAY_INLINE void worker_machine::join(joined report) {
  commits_ = report.commits;
  if (!revocation_ && !change_pending_) {
    save_at_ = clock::time_point::max();
    is_regrouping_slow_ = false;
  }
  session_.send(report);
}

GANGWAY_INLINE void worker_machine::on_commit(std::uint64_t commits, bool changed) {
  commits_ = commits;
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
  result_.close();
  result_.send(session_);
}

GANGWAY_INLINE void worker_machine::send_goodbye(std::optional<wire_error> failure) {
  wire_error cause = failure.value_or(wire_error{errc::revoked, "this worker has left the job"});
  failed_ |= failure && !end_cause();
  if (unreported_.progressed) send_heartbeat();
  session_.send(goodbye{std::move(failure)});
  session_.end(std::move(cause));
}

}  // namespace gangway::detail::control
