#pragma once

#include <exception>
#include <optional>
#include <stop_token>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/detail/host_debouncer.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::detail {

/// Polls a discovery policy, and keeps the last good list so that neither a transient failure nor a half-written list
/// removes a job's hosts.
class host_poller {
 public:
  explicit host_poller(any_discovery policy) : policy_{std::move(policy)} {}

  /// The current list or, if the policy throws or breaks its contract, the last good one. Throws if there is none.
  const host_list& poll(deadline until, const std::stop_token& cancel = {});

  /// Why the latest poll failed, if it did.
  const std::optional<error>& failure() const { return failure_; }

 private:
  any_discovery policy_;
  host_debouncer debouncer_;
  clock::time_point last_poll_ = clock::now();
  std::optional<host_list> hosts_;
  std::optional<error> failure_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/host_poller.ipp>
#endif
