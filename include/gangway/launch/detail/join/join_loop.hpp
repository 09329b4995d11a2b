#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/discovery/rendezvous.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/launch/detail/foreground/console_log.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>
#include <gangway/launch/detail/join/join_session.hpp>

namespace gangway::detail::control {

/// Lends this machine to a job that another drives, and comes back to it after being cut off.
class joining_host {
 public:
  joining_host(rendezvous& meeting, rendezvous_entry here, agent_starter launch, std::optional<std::string> run_id,
               const job_options& options);

  /// Gives the job's failure, or this host's. SIGTERM makes it leave at the next commit, and the others at once.
  std::optional<error> serve();

 private:
  static constexpr duration pause = std::chrono::milliseconds{100};
  static constexpr duration time_to_answer = std::chrono::seconds{5};

  /// One attempt. True if this host's part is over, and throws if it has ended badly.
  bool attend();

  bool visit(const route& way);

  bool endure(const std::string& cause);

  [[noreturn]] static bool give_up(std::string_view cause) { fail(errc::peer_lost, "the driver is gone: {}", cause); }

  rendezvous& meeting_;
  rendezvous_entry here_;
  agent_starter launch_;
  std::optional<std::string> run_id_;
  const job_options& options_;
  secret key_ = secret::from_environment();
  event_fd leave_, quit_;
  std::vector<std::string> addresses_;
  clock::time_point lost_at_;
  std::optional<std::string> joined_at_;  ///< Where the driver last admitted this host.
  bool has_complained_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/join/join_loop.ipp>
#endif
