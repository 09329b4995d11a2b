#pragma once

#include <gangway/testing/discovery_conformance.hpp>

namespace gangway::detail {

GANGWAY_INLINE discovery_suite::discovery_suite(any_discovery policy, testing::discovery_controls controls)
    : policy_{std::move(policy)}, controls_{std::move(controls)} {}

GANGWAY_INLINE void discovery_suite::run(const host_list& expected) {
  expect(expected, "it gives the hosts that there are");
  const host_list first = answer("it can be asked again");
  const host_list second = std::async(std::launch::async, [&] { return answer("any thread may ask"); }).get();
  if (first != second) breach("the same hosts come in the same order", describe(first) + ", then " + describe(second));
  if (controls_.set_hosts) follow_changes();
  if (controls_.break_source) check_failure(controls_.break_source, expected, "a broken source is an exception");
  if (controls_.stall_source) check_failure(controls_.stall_source, expected, "a silent source is an exception");
}

GANGWAY_INLINE void discovery_suite::breach(std::string_view rule, std::string_view evidence) {
  fail(errc::mismatch, "the discovery policy breaks the rule \"{}\": {}", rule, evidence);
}

GANGWAY_INLINE std::string discovery_suite::describe(const host_list& hosts) {
  std::string text;
  for (const auto& [name, slots] : hosts) text += fmt::format("{}{}:{}", text.empty() ? "" : ",", name, slots);
  return fmt::format("it gave [{:.200}]", text);
}

GANGWAY_INLINE std::optional<host_list> discovery_suite::ask(duration allowed) {
  const deadline too_late{allowed + controls_.timeout};
  std::optional<host_list> hosts;
  try {
    hosts = policy_.discover(allowed);
  } catch (const std::exception& thrown) {
    complaint_ = fmt::format("it threw: {}", thrown.what());
  }
  if (too_late.passed()) breach("it keeps to the deadline", "it was late by more than the suite's timeout");
  try {
    if (hosts) check_hosts(*hosts);
  } catch (const error& invalid) {
    breach("each host comes once, with a valid name and 0 or more slots", invalid.what());
  }
  return hosts;
}

GANGWAY_INLINE host_list discovery_suite::answer(std::string_view rule) {
  auto hosts = ask(controls_.timeout);
  if (!hosts) breach(rule, complaint_);
  return *std::move(hosts);
}

GANGWAY_INLINE void discovery_suite::expect(const host_list& expected, std::string_view rule) {
  for (const deadline until{controls_.timeout};; std::this_thread::sleep_for(std::chrono::milliseconds{10})) {
    const auto hosts = ask(controls_.timeout);
    if (hosts && std::ranges::is_permutation(*hosts, expected)) return;
    if (until.passed()) breach(rule, hosts ? describe(*hosts) : complaint_);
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
  change_to({}, "no hosts is an answer, not a failure");
  host_list many;
  for (int n = 0; n < 300; ++n) many.push_back({fmt::format("127.0.{}.{}", 1 + n / 100, 1 + n % 100), 8});
  change_to(many, "a long list comes whole");
}

GANGWAY_INLINE void discovery_suite::check_failure(const std::function<void()>& spoil, const host_list& expected,
                                                   std::string_view rule) {
  if (controls_.set_hosts) change_to(expected, "it follows changes");
  spoil();
  for (const deadline until{controls_.timeout}; const auto hosts = ask(std::chrono::milliseconds{100});) {
    if (until.passed() || !std::ranges::is_permutation(*hosts, expected)) breach(rule, describe(*hosts));
  }
  if (controls_.set_hosts) change_to(expected, "it recovers from a failure");
}

}  // namespace gangway::detail
