#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::testing {

/// How the suite changes what a policy sees. Leave out what cannot be done to yours, and those checks are skipped.
struct discovery_controls {
  std::function<void(const host_list&)> set_hosts;  ///< Makes these the hosts, and undoes the two below.
  std::function<void()> break_source;               ///< Makes the hosts impossible to learn.
  std::function<void()> stall_source;               ///< Makes the source stop answering.
  duration timeout = std::chrono::seconds{10};      ///< How late a change may show, or a call return.
};

}  // namespace gangway::testing

namespace gangway::detail {

class discovery_suite {
 public:
  discovery_suite(any_discovery policy, testing::discovery_controls controls);

  void run(const host_list& expected);

 private:
  [[noreturn]] static void breach(std::string_view rule, std::string_view evidence);

  static std::string describe(const host_list& hosts);

  /// The policy's answer, or nothing if it threw.
  std::optional<host_list> ask(duration allowed);

  host_list answer(std::string_view rule);

  /// Asks until the answer is right, since a policy that watches a server learns of changes a little later.
  void expect(const host_list& expected, std::string_view rule);

  void change_to(const host_list& hosts, std::string_view rule);

  void follow_changes();

  void check_failure(const std::function<void()>& spoil, const host_list& expected, std::string_view rule);

  any_discovery policy_;
  testing::discovery_controls controls_;
  std::string complaint_;
};

}  // namespace gangway::detail

namespace gangway::testing {

/// Holds a policy that now sees `expected` to the contract of `discovery_policy`. A breach is an `errc::mismatch`
/// that names the rule. The hosts that the suite sets are loopback addresses, and nothing is sent to them.
template <discovery_policy Policy>
void check_discovery(Policy policy, const host_list& expected, discovery_controls controls = {}) {
  detail::discovery_suite{std::move(policy), std::move(controls)}.run(expected);
}

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/discovery_conformance.ipp>
#endif
