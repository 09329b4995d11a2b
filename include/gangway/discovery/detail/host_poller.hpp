#pragma once

#include <exception>
#include <optional>
#include <stop_token>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::detail {

/// Asks a discovery policy again and again, so that a passing failure does not take a job's hosts away.
class host_poller {
 public:
  explicit host_poller(any_discovery policy) : policy_{std::move(policy)} {}

  /// The policy's answer or, if it throws or breaks its contract, its last good one. Throws if there never was one.
  const host_list& poll(deadline until, const std::stop_token& cancel = {});

  /// Why the latest poll failed, if it did.
  const std::optional<error>& failure() const { return failure_; }

 private:
  any_discovery policy_;
  std::optional<host_list> hosts_;
  std::optional<error> failure_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/host_poller.ipp>
#endif
