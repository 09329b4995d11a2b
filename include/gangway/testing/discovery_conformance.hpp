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

/// Hooks through which the suite changes what a policy sees. Checks that need an unset hook are skipped.
struct discovery_controls {
  std::function<void(const host_list&)> set_hosts;  ///< Sets the hosts, and undoes the two faults below.
  std::function<void()> break_source;               ///< Makes the source of hosts fail.
  std::function<void()> stall_source;               ///< Makes the source hang.
  duration timeout = std::chrono::seconds{10};      ///< How late a change may appear, or a call return.
};

}  // namespace gangway::testing

namespace gangway::detail {

/// The checks of `testing::check_discovery`.
class discovery_suite {
 public:
  discovery_suite(any_discovery policy, testing::discovery_controls controls);

  void run(const host_list& expected);

 private:
  [[noreturn]] static void fail_rule(std::string_view rule, std::string_view evidence);

  static std::string describe(const host_list& hosts);

  /// The policy's hosts, or nothing if it threw.
  std::optional<host_list> try_discover(duration allowed);

  host_list discover(std::string_view rule);

  /// Polls until the hosts match, since a policy that watches a server learns of changes a little later.
  void expect(const host_list& expected, std::string_view rule);

  void change_to(const host_list& hosts, std::string_view rule);

  void follow_changes();

  void check_failure(const std::function<void()>& inject_fault, const host_list& expected, std::string_view rule);

  any_discovery policy_;
  testing::discovery_controls controls_;
  std::string last_error_;
};

}  // namespace gangway::detail

namespace gangway::testing {

/// Checks a policy that now sees `expected` against the contract of `discovery_policy`. A violation throws an
/// `errc::mismatch` that names the rule. The suite sets loopback addresses as hosts, and sends nothing to them.
template <discovery_policy Policy>
void check_discovery(Policy policy, const host_list& expected, discovery_controls controls = {}) {
  detail::discovery_suite{std::move(policy), std::move(controls)}.run(expected);
}

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/discovery_conformance.ipp>
#endif
