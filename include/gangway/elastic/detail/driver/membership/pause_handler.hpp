#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <set>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Pauses the job's timeouts while it is suspended, or while a debugger keeps one of its workers stopped. The driver's
/// heartbeats tell every client, since theirs must pause too.
class pause_handler {
 public:
  explicit pause_handler(driver_state& job) : job_{job} {}

  /// Stops every worker that an agent has started, until all who have asked for that `resume`. `requester` is the
  /// connection of a joined host, or 0 for the driver's own program. `tick` calls `on_suspended` once they have
  /// stopped.
  void suspend(connection_id requester, std::function<void()> on_suspended = {});
  void resume(connection_id requester);

  /// An agent reports that a worker has stopped or continued.
  void on_paused(worker_record& worker, const worker_paused& report);

  /// Call it before the deadlines are checked. Returns whether the reason has changed, so that heartbeats must be sent.
  bool tick();

  /// Fills in the reason if `outgoing` is a heartbeat.
  void add_reason(effect& outgoing) const;

 private:
  enum class phase : std::uint8_t {
    running,
    announcing,  ///< The heartbeats go out, and a group that is forming completes.
    stopping,    ///< The workers have been sent SIGSTOP.
    suspended,
  };

  /// A frozen agent must not keep the user waiting for the shell's prompt.
  static constexpr duration phase_timeout = std::chrono::seconds{2};

  void continue_workers();
  void enter(phase next);
  void advance();
  bool is_ending() const { return job_.stopping || job_.draining; }

  driver_state& job_;
  pause_reason reason_ = pause_reason::none;
  phase phase_ = phase::running;
  clock::time_point phase_deadline_;
  clock::time_point last_tick_;
  bool was_ending_ = false;  ///< When it was suspended.
  std::function<void()> on_suspended_;
  std::set<connection_id> requesters_;
  std::set<worker_id> stopped_;   ///< By `suspend`.
  std::set<worker_id> debugged_;  ///< Stopped by a debugger.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/pause_handler.ipp>
#endif
