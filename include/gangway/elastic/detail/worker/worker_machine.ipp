#pragma once

#include <gangway/elastic/detail/worker/worker_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE worker_machine::worker_machine(clock::time_point now, worker_hello hello, duration patience)
    : link_{now, std::move(hello), patience} {}

GANGWAY_INLINE void worker_machine::receive(clock::time_point now, const message& what) {
  link_.receive(now, what);
  if (ending()) return;
  if (const auto* given = std::get_if<rank_assignment>(&what)) roster_ = *given;
  must_checkpoint_ |= std::holds_alternative<checkpoint_request>(what);
  if (std::holds_alternative<output_taken>(what)) ++reports_taken_;
  // Without a roster these are about one that this worker has already left.
  if (!roster_) return;
  if (const auto* told = std::get_if<revocation>(&what)) revocation_ = told->cause;
  change_pending_ |= std::holds_alternative<change_notice>(what);
  released_ |= std::holds_alternative<release>(what);
}

GANGWAY_INLINE void worker_machine::tick(clock::time_point now) {
  if (link_.tick(now)) beat();
}

GANGWAY_INLINE void worker_machine::ask(ready request) {
  roster_.reset();
  revocation_.reset();
  change_pending_ = committed_ = false;
  commits_ = request.commits;
  link_.send(std::move(request));
}

GANGWAY_INLINE void worker_machine::join(std::uint64_t commits) {
  commits_ = commits;
  link_.send(joined{commits});
}

GANGWAY_INLINE bool worker_machine::committing(std::uint64_t commits) {
  // The driver hears at once that a generation gets somewhere, and that there is now something to lose.
  const bool is_news = !std::exchange(committed_, true) || (commits_ == 0 && commits > 0);
  commits_ = commits;
  progressed_ = true;
  if (is_news) beat();
  return change_pending_;
}

GANGWAY_INLINE void worker_machine::say_goodbye(std::optional<wire_error> failure) {
  wire_error cause = failure.value_or(wire_error{errc::revoked, "this worker has left the job"});
  failed_ |= failure && !ending();
  link_.send(goodbye{std::move(failure)});
  link_.end(std::move(cause));
}

}  // namespace gangway::detail::control
