#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>
#include <gangway/launch/detail/join/join_session.hpp>

namespace gangway::detail::control {

/// The command on a host that joins a job by itself: its signals, its sessions with the driver, and the waits between.
///
/// SIGTERM makes the host leave at the next commit. Another stop signal is passed on to a gang, which has the grace
/// period to exit; sent again, it makes the host leave at once. SIGTSTP suspends the job.
class joining_host {
 public:
  static constexpr duration connect_timeout = std::chrono::seconds{5};

  joining_host(join_request request, agent_starter start_agent, const job_options& options,
               std::vector<int> stop_signals);

  const secret& key() const { return key_; }

  /// The result is valid until the next call.
  const join_machine& run_session(const route& to_driver, const replaceable_driver* replaceable = nullptr);

  /// Throws if a stop signal has come. A host that was asked to leave can still wait for `time_to_leave` after that.
  void pause_before_retry(const std::stop_token& cancel = {}, duration time_to_leave = {});

  /// Throws if this host has had no driver for `limit`. `cause` says why, and is printed once if the wait is long.
  void check_wait(duration limit, const std::string& cause);

  /// The error to report, given that one ended this host's part.
  error explained(const error& thrown) const;

  /// Runs `work`, during which a stop signal kills this process. For a call that may block before any worker runs.
  void run_killable(const std::function<void()>& work);

  bool is_leaving() const { return leave_signal_ != 0; }

  // These are thread-safe.
  bool is_suspended();
  /// Whether SIGTSTP has stopped this process since then.
  bool was_suspended_since(clock::time_point time) const { return resumed_at_.load() >= time; }
  /// Passes SIGTSTP, SIGUSR1 and SIGUSR2 to a driver in this process. Without one the last two are ignored, since
  /// schedulers send them to every host.
  void forward_signals_to(std::function<void(int)> receiver);

 private:
  static constexpr duration retry_interval = std::chrono::milliseconds{100};

  static error stopped() { return {errc::revoked, "this host was stopped by a signal"}; }

  std::vector<int> watched_signals() const;
  void on_signal(int number);

  const join_request request_;
  const agent_starter start_agent_;
  const duration start_timeout_, grace_period_;
  const std::vector<int> stop_signals_;
  const secret key_ = secret::from_environment();
  event_fd leave_, quit_;
  std::atomic<int> leave_signal_ = 0;
  std::atomic<bool> is_killable_ = false;
  std::atomic<clock::time_point> signalled_at_, resumed_at_;
  std::mutex mutex_;  ///< Guards the next two members against other threads.
  std::optional<join_session> session_;
  std::function<void(int)> forward_;
  clock::time_point waiting_since_ = clock::now();
  bool has_logged_wait_ = false;
  signal_watch signals_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/join/joining_host.ipp>
#endif
