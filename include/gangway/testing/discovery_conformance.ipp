#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/testing/discovery_conformance.hpp>

namespace gangway::detail {

GANGWAY_INLINE discovery_suite::discovery_suite(any_discovery policy, testing::discovery_controls controls)
    : policy_{std::move(policy)}, controls_{std::move(controls)} {}

GANGWAY_INLINE void discovery_suite::run(const host_list& expected) {
  expect(expected, "it returns the current hosts");
  const host_list first = discover("it can be called again");
  const host_list second = std::async(std::launch::async, [&] { return discover("any thread may call it"); }).get();
  if (first != second)
    fail_rule("the same hosts come in the same order", describe(first) + ", then " + describe(second));
  if (controls_.set_hosts) follow_changes();
  if (controls_.break_source) check_failure(controls_.break_source, expected, "a broken source is an exception");
  if (controls_.stall_source) check_failure(controls_.stall_source, expected, "a stalled source is an exception");
}

GANGWAY_INLINE void discovery_suite::fail_rule(std::string_view rule, std::string_view evidence) {
  fail(errc::mismatch, "the discovery policy breaks the rule \"{}\": {}", rule, evidence);
}

GANGWAY_INLINE std::string discovery_suite::describe(const host_list& hosts) {
  std::string text;
  for (const auto& [name, slots] : hosts) text += fmt::format("{}{}:{}", text.empty() ? "" : ",", name, slots);
  return fmt::format("it returned [{:.200}]", text);
}

GANGWAY_INLINE std::optional<host_list> discovery_suite::try_discover(duration allowed) {
  const deadline too_late{allowed + controls_.timeout};
  std::optional<host_list> hosts;
  try {
    hosts = policy_.discover(allowed);
  } catch (const std::exception& thrown) {
    last_error_ = fmt::format("it threw: {}", thrown.what());
  }
  if (too_late.passed()) fail_rule("it returns by the deadline", "it was late by more than the suite's timeout");
  try {
    if (hosts) check_hosts(*hosts);
  } catch (const error& invalid) {
    fail_rule("each host comes once, with a valid name and 0 or more slots", invalid.what());
  }
  return hosts;
}

GANGWAY_INLINE host_list discovery_suite::discover(std::string_view rule) {
  auto hosts = try_discover(controls_.timeout);
  if (!hosts) fail_rule(rule, last_error_);
  return *std::move(hosts);
}

GANGWAY_INLINE void discovery_suite::expect(const host_list& expected, std::string_view rule) {
  for (const deadline until{controls_.timeout};; std::this_thread::sleep_for(std::chrono::milliseconds{10})) {
    const auto hosts = try_discover(controls_.timeout);
    if (hosts && std::ranges::is_permutation(*hosts, expected)) return;
    if (until.passed()) fail_rule(rule, hosts ? describe(*hosts) : last_error_);
  }
}

GANGWAY_INLINE void discovery_suite::change_to(const host_list& hosts, std::string_view rule) {
  controls_.set_hosts(hosts);
  expect(hosts, rule);
}

GANGWAY_INLINE void discovery_suite::follow_changes() {
  change_to({{"127.0.0.2", 2}}, "it follows changes");
  change_to({{"127.0.0.2", 2}, {"127.0.0.3", 1}}, "an added host appears");
  change_to({{"127.0.0.2", 1}, {"127.0.0.3", 4}}, "slots can change");
  change_to({{"127.0.0.3", 4}}, "a removed host disappears");
  change_to({}, "an empty list is a result, not a failure");
  host_list many;
  for (int n = 0; n < 300; ++n) many.push_back({fmt::format("127.0.{}.{}", 1 + n / 100, 1 + n % 100), 8});
  change_to(many, "a long list is returned in full");
}

GANGWAY_INLINE void discovery_suite::check_failure(const std::function<void()>& inject_fault, const host_list& expected,
                                                   std::string_view rule) {
  if (controls_.set_hosts) change_to(expected, "it follows changes");
  inject_fault();
  for (const deadline until{controls_.timeout}; const auto hosts = try_discover(std::chrono::milliseconds{100});) {
    if (until.passed() || !std::ranges::is_permutation(*hosts, expected)) fail_rule(rule, describe(*hosts));
  }
  if (controls_.set_hosts) change_to(expected, "it recovers from a failure");
}

}  // namespace gangway::detail
