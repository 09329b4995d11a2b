#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/rendezvous.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/launch/detail/join/joining_host.hpp>

namespace gangway::detail::control {

/// Adds this machine to a job whose driver runs elsewhere and cannot be replaced. It finds the driver, runs a
/// `join_session` with it, and tries again after a network failure.
class join_loop {
 public:
  join_loop(rendezvous& discovery, const rendezvous_entry& entry, joining_host& host, const job_options& options)
      : discovery_{discovery}, expects_driver_{entry.expects_driver}, host_{host}, options_{options} {}

  /// Returns the job's failure or this host's, if there is one.
  std::optional<error> serve();

 private:
  /// Returns true if the job has succeeded and false to try again. Throws if the job or this host has failed.
  bool try_to_join();
  bool run_session(const route& to_driver);

  /// Returns false, for another try, or throws if the time for joining is over.
  bool retry_after(const std::string& cause);

  [[noreturn]] static bool fail_driver_gone(std::string_view cause);

  rendezvous& discovery_;
  bool expects_driver_;
  joining_host& host_;
  const job_options& options_;
  std::vector<std::string> addresses_;
  std::optional<std::string> joined_at_;  ///< The address at which the driver last admitted this host.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/join/join_loop.ipp>
#endif
