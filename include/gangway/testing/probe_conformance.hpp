#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/take_inventory.hpp>

namespace gangway::detail {

class probe_suite {
 public:
  probe_suite(any_probe probe, probe_context host);

  void run(const std::map<std::string, double>& expected) const;

  /// For probes that learn everything through their context.
  void run_on_bare_host() const;

 private:
  [[noreturn]] static void breach(std::string_view rule, const inventory& found);

  probe_context afresh(probe_context context) const;

  inventory ask(const probe_context& context) const { return probing::running_probe{probe_, afresh(context)}.answer(); }

  /// What a worker is confined to is what it would find by probing for itself.
  void check_variable(const device_pool& pool) const;

  void check_failing_programs(const inventory& healthy) const;

  any_probe probe_;
  probe_context host_;
  duration allowed_;
};

}  // namespace gangway::detail

namespace gangway::testing {

/// Where a probe learns what it knows.
enum class probe_source {
  context,  ///< Only from files, variables and programs, so an empty context is a host without the hardware.
  library,  ///< Also from a vendor's library, which the suite cannot take away.
};

/// Holds a probe, which finds `expected` on `host`, to the contract of `probe_policy`. Each call gets the time that is
/// now left until `host.until`. A breach is an `errc::mismatch` that names the rule.
template <probe_policy Probe>
void check_probe(Probe probe, probe_context host, const std::map<std::string, double>& expected,
                 probe_source source = probe_source::context) {
  const detail::probe_suite suite{std::move(probe), std::move(host)};
  suite.run(expected);
  if (source == probe_source::context) suite.run_on_bare_host();
}

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/probe_conformance.ipp>
#endif
