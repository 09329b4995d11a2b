#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/testing/probe_conformance.hpp>

namespace gangway::detail {

GANGWAY_INLINE probe_suite::probe_suite(any_probe probe, probe_context host)
    : probe_{std::move(probe)}, host_{std::move(host)}, allowed_{host_.until.remaining()} {}

GANGWAY_INLINE void probe_suite::run(const std::map<std::string, double>& expected) const {
  const inventory found = ask(host_);
  if (found.resources() != expected || !found.warnings.empty()) breach("it finds what is there", found);
  if (const auto again = ask(host_); again != found) breach("the same devices come in the same order", again);
  for (const auto& pool : found.pools) {
    if (!pool.variable.empty() && !pool.devices.empty()) check_variable(pool);
  }
  check_failing_programs(found);
}

GANGWAY_INLINE void probe_suite::run_on_bare_host() const {
  const inventory found = ask({.root = "/dev/null", .environment = {}});
  const auto is_empty = [](const device_pool& pool) { return pool.devices.empty(); };
  if (!std::ranges::all_of(found.pools, is_empty) || !found.warnings.empty())
    breach("no hardware is no devices and no warning", found);
}

GANGWAY_INLINE void probe_suite::breach(std::string_view rule, const inventory& found) {
  std::string evidence;
  for (const auto& [name, amount] : found.resources()) evidence += fmt::format(" {}={}", name, amount);
  if (evidence.empty()) evidence = " nothing";
  for (const auto& warning : found.warnings) evidence += "; " + warning;
  fail(errc::mismatch, "the probe breaks the rule \"{}\": it gave{}", rule, evidence);
}

GANGWAY_INLINE probe_context probe_suite::afresh(probe_context context) const {
  context.until = allowed_;
  return context;
}

GANGWAY_INLINE void probe_suite::check_variable(const device_pool& pool) const {
  const int last = static_cast<int>(pool.devices.size()) - 1;
  std::vector<int> every(pool.devices.size());
  std::iota(every.begin(), every.end(), 0);
  for (const auto& indices : {std::vector<int>{}, std::vector{last}, every}) {
    probe_context inside = host_;
    for (const auto& [name, value] : confine(pool, indices)) {
      inside.environment.erase(name);
      if (value) inside.environment[name] = *value;
    }
    const inventory detected = ask(inside);
    if (const auto* same = detected.pool(pool.kind); same == nullptr || *same != pool) {
      breach("it leaves the visibility variable to take_inventory", detected);
    }
    constexpr const char* rule = "its IDs mean the same in its variable";
    device_pool seen = pool;
    inventory outcome;
    try {
      probing::visibility{seen, false, outcome.warnings}.apply(inside);
    } catch (const error& refusal) {
      breach(rule, {.warnings = {refusal.what()}});
    }
    outcome.pools = {seen};
    if (!std::ranges::is_permutation(seen.devices, probing::devices_at(pool, indices))) breach(rule, outcome);
  }
}

GANGWAY_INLINE void probe_suite::check_failing_programs(const inventory& healthy) const {
  using runner = decltype(probe_context::run);
  const std::vector<runner> failures{
      [](const command&, deadline) { return command_result{.status = {.code = 1}, .errors = "no driver"}; },
      [](const command&, deadline) { return command_result{.status = {.signal = SIGSEGV}}; },
      [](const command& what, deadline) -> command_result { fail(errc::timed_out, "'{}' hangs", what.program); }};
  for (const auto& failure : failures) {
    probe_context broken = host_;
    broken.run = failure;
    const inventory found = ask(broken);
    if (found.resources() != healthy.resources() && found.warnings.empty()) breach("a failure has a reason", found);
  }
}

}  // namespace gangway::detail
