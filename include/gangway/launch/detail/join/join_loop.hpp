#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/discovery/rendezvous.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/launch/detail/join/join_session.hpp>

namespace gangway::detail::control {

/// Adds this machine to a job whose driver runs elsewhere (`--join`, etcd, Kubernetes). It finds the driver, runs a
/// `join_session` with it, and tries again after a network failure.
class join_loop {
 public:
  join_loop(rendezvous& discovery, rendezvous_entry entry, agent_starter start_agent, join_request request,
            const job_options& options);

  /// Returns the job's failure or this host's, if there is one. SIGTERM makes the host leave at the next commit.
  /// Another stop signal is passed on to a gang, which has the grace period to exit; sent again, it makes the host
  /// leave at once. SIGTSTP suspends the job.
  std::optional<error> serve(const std::vector<int>& stop_signals);

 private:
  static constexpr duration retry_interval = std::chrono::milliseconds{100};
  static constexpr duration connect_timeout = std::chrono::seconds{5};

  /// Returns true if the job has succeeded and false to try again. Throws if the job or this host has failed.
  bool try_to_join();
  void suspend();
  bool run_session(const route& to_driver);

  /// Returns false, for another try, or throws if the time for joining is over.
  bool retry_after(const std::string& cause);

  [[noreturn]] static bool fail_driver_gone(std::string_view cause);

  rendezvous& discovery_;
  rendezvous_entry entry_;
  agent_starter start_agent_;
  join_request request_;
  const job_options& options_;
  secret key_ = secret::from_environment();
  event_fd leave_, quit_;
  std::atomic<int> leave_signal_ = 0;
  std::mutex session_mutex_;  ///< Guards `session_` against the thread that handles signals.
  std::optional<join_session> session_;
  std::vector<std::string> addresses_;
  clock::time_point waiting_since_;
  std::optional<std::string> joined_at_;  ///< The address at which the driver last admitted this host.
  bool has_logged_wait_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/join/join_loop.ipp>
#endif
