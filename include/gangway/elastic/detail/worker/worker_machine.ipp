#pragma once

#include <gangway/elastic/detail/worker/worker_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE worker_machine::worker_machine(clock::time_point now, worker_hello hello, duration timeout)
    : session_{now, std::move(hello), timeout} {}

GANGWAY_INLINE void worker_machine::receive(clock::time_point now, const message& what) {
  session_.receive(now, what);
  if (end_cause()) return;
  if (const auto* assigned = std::get_if<rank_assignment>(&what)) assignment_ = *assigned;
  must_checkpoint_ |= std::holds_alternative<checkpoint_request>(what);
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
}

GANGWAY_INLINE void worker_machine::tick(clock::time_point now) {
  if (session_.tick(now)) send_heartbeat();
}

GANGWAY_INLINE void worker_machine::request_assignment(ready request) {
  assignment_.reset();
  revocation_.reset();
  result_.reset();
  change_pending_ = committed_ = false;
  commits_ = request.commits;
  session_.send(std::move(request));
}

GANGWAY_INLINE void worker_machine::join(std::uint64_t commits) {
  commits_ = commits;
  session_.send(joined{commits});
}

GANGWAY_INLINE bool worker_machine::on_commit(std::uint64_t commits) {
  // Tell the driver at once that this generation makes progress, or that the job now has a commit that it could lose.
  const bool report_now = !std::exchange(committed_, true) || (commits_ == 0 && commits > 0);
  commits_ = commits;
  progressed_ = true;
  if (report_now) send_heartbeat();
  return change_pending_;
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
  session_.send(goodbye{std::move(failure)});
  session_.end(std::move(cause));
}

}  // namespace gangway::detail::control
