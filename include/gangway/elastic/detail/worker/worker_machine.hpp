#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/driver_session.hpp>

namespace gangway::detail::control {

/// A worker's side of the protocol, with no I/O and no clock. The link feeds it messages and ticks, the worker's
/// program tells it how the work is going, and both then look at what it says is to be done.
class worker_machine {
 public:
  worker_machine(clock::time_point now, worker_hello hello, duration patience);

  // From the link.

  void receive(clock::time_point now, const message& what);

  void tick(clock::time_point now);
  clock::time_point next_tick() const { return link_.next_tick(); }
  void disconnected(wire_error cause) { link_.end(std::move(cause)); }
  bool has_messages() const { return link_.has_messages(); }
  std::vector<message> take_messages() { return link_.take_messages(); }

  // From the program.

  /// Gives up the current roster, if any, and asks for the next.
  void ask(ready request);

  void join(std::uint64_t commits);

  /// At each commit, with the number made before it. True if the group should end here.
  bool committing(std::uint64_t commits);

  void publish(std::string text) { link_.send(publication{std::move(text)}); }
  void emit(worker_event what) { link_.send(std::move(what)); }
  void finish() { link_.send(done{}); }
  void leave(bool for_good) { link_.send(leaving{for_good}); }

  /// The driver answers by closing the link.
  void say_goodbye(std::optional<wire_error> failure);

  // What is to be done.

  const std::optional<session_config>& terms() const { return link_.terms(); }
  const std::optional<rank_assignment>& roster() const { return roster_; }
  bool released() const { return released_; }
  bool must_checkpoint() const { return must_checkpoint_; }
  std::uint64_t reports_taken() const { return reports_taken_; }

  /// Why this worker is no longer in the job.
  const std::optional<wire_error>& ending() const { return link_.ending(); }

  bool was_dismissed() const { return ending() && ending()->code == errc::revoked && !failed_; }

  /// Why its group, formed or forming, must be revoked.
  const std::optional<wire_error>& interruption() const { return ending() ? ending() : revocation_; }

 private:
  void beat() { link_.send(heartbeat{commits_, std::exchange(progressed_, false)}); }

  driver_session link_;
  std::optional<rank_assignment> roster_;
  std::optional<wire_error> revocation_;
  std::uint64_t commits_ = 0;
  std::uint64_t reports_taken_ = 0;
  bool committed_ = false;   ///< Under this roster.
  bool progressed_ = false;  ///< Since the last heartbeat.
  bool change_pending_ = false;
  bool released_ = false;
  bool must_checkpoint_ = false;
  bool failed_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/worker_machine.ipp>
#endif
