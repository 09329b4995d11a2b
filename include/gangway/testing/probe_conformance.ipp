#pragma once

#include <csignal>

#include <gangway/core/detail/fail.hpp>
#include <gangway/probe/detail/running_probe.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/detail/visibility_filter.hpp>
#include <gangway/testing/probe_conformance.hpp>

namespace gangway::detail {

class probe_suite {
 public:
  probe_suite(any_probe probe, probe_context host);

  void run(const std::map<std::string, double>& expected) const;

  /// For probes that learn everything through their context.
  void run_on_bare_host() const;

 private:
  [[noreturn]] static void fail_rule(std::string_view rule, const inventory& found);

  probe_context with_new_deadline(probe_context context) const;

  inventory detect(const probe_context& context) const {
    return probing::running_probe{probe_, with_new_deadline(context)}.result();
  }

  /// A confined worker that runs the probe itself must find exactly the devices that it was given.
  void check_variable(const device_pool& pool) const;

  void check_failing_programs(const inventory& healthy) const;

  any_probe probe_;
  probe_context host_;
  duration timeout_;
};

inline probe_suite::probe_suite(any_probe probe, probe_context host)
    : probe_{std::move(probe)}, host_{std::move(host)}, timeout_{host_.until.remaining()} {}

inline void probe_suite::run(const std::map<std::string, double>& expected) const {
  const inventory found = detect(host_);
  if (found.resources() != expected || !found.warnings.empty())
    fail_rule("it finds the expected resources, without warnings", found);
  if (const auto again = detect(host_); again != found) fail_rule("the same devices come in the same order", again);
  for (const auto& pool : found.pools) {
    if (!pool.variable.empty() && !pool.devices.empty()) check_variable(pool);
  }
  check_failing_programs(found);
}

inline void probe_suite::run_on_bare_host() const {
  const inventory found = detect({.root = "/dev/null", .environment = {}});
  const auto is_empty = [](const device_pool& pool) { return pool.devices.empty(); };
  if (!std::ranges::all_of(found.pools, is_empty) || !found.warnings.empty())
    fail_rule("without the hardware it reports no devices and no warning", found);
}

inline void probe_suite::fail_rule(std::string_view rule, const inventory& found) {
  std::string evidence;
  for (const auto& [name, amount] : found.resources()) evidence += fmt::format(" {}={}", name, amount);
  if (evidence.empty()) evidence = " nothing";
  for (const auto& warning : found.warnings) evidence += "; " + warning;
  fail(errc::mismatch, "the probe breaks the rule \"{}\": it returned{}", rule, evidence);
}

inline probe_context probe_suite::with_new_deadline(probe_context context) const {
  context.until = timeout_;
  return context;
}

inline void probe_suite::check_variable(const device_pool& pool) const {
  const int last = static_cast<int>(pool.devices.size()) - 1;
  std::vector<int> every(pool.devices.size());
  std::iota(every.begin(), every.end(), 0);
  for (const auto& indices : {std::vector<int>{}, std::vector{last}, every}) {
    probe_context inside = host_;
    for (const auto& [name, value] : confine(pool, indices)) {
      inside.environment.erase(name);
      if (value) inside.environment[name] = *value;
    }
    const inventory detected = detect(inside);
    if (const auto* same = detected.pool(pool.kind); same == nullptr || *same != pool) {
      fail_rule("it leaves the visibility variable to take_inventory", detected);
    }
    constexpr const char* rule = "its device IDs survive a round trip through the visibility variable";
    device_pool seen = pool;
    inventory outcome;
    try {
      probing::visibility_filter{seen, false, outcome.warnings}.apply(inside);
    } catch (const error& failure) {
      fail_rule(rule, {.warnings = {failure.what()}});
    }
    outcome.pools = {seen};
    if (!std::ranges::is_permutation(seen.devices, probing::devices_at(pool, indices))) fail_rule(rule, outcome);
  }
}

inline void probe_suite::check_failing_programs(const inventory& healthy) const {
  using runner = decltype(probe_context::run);
  const std::vector<runner> failures{
      [](const command&, deadline) { return command_result{.status = {.code = 1}, .errors = "no driver"}; },
      [](const command&, deadline) { return command_result{.status = {.signal = SIGSEGV}}; },
      [](const command& what, deadline) -> command_result { fail(errc::timed_out, "'{}' hangs", what.program); }};
  for (const auto& failure : failures) {
    probe_context broken = host_;
    broken.run = failure;
    const inventory found = detect(broken);
    if (found.resources() != healthy.resources() && found.warnings.empty())
      fail_rule("a failing tool causes a warning", found);
  }
}

GANGWAY_INLINE void check_probe_contract(any_probe probe, probe_context host,
                                         const std::map<std::string, double>& expected, bool uses_only_context) {
  const probe_suite suite{std::move(probe), std::move(host)};
  suite.run(expected);
  if (uses_only_context) suite.run_on_bare_host();
}

}  // namespace gangway::detail
