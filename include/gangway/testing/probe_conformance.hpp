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

void check_probe_contract(any_probe probe, probe_context host, const std::map<std::string, double>& expected,
                          bool uses_only_context);

}  // namespace gangway::detail

namespace gangway::testing {

/// Where a probe gets its information.
enum class probe_source {
  context,  ///< Only from files, variables and programs, so an empty context is a host without the hardware.
  library,  ///< Also from a vendor's library, which the suite cannot hide from it.
};

/// The conformance suite for probes: checks the contract of `probe_policy`, and that the probe finds `expected` on
/// `host`. The time now left until `host.until` is the timeout of each call. Throws an `errc::mismatch` that names the
/// broken rule.
template <probe_policy Probe>
void check_probe(Probe probe, probe_context host, const std::map<std::string, double>& expected,
                 probe_source source = probe_source::context) {
  detail::check_probe_contract(std::move(probe), std::move(host), expected, source == probe_source::context);
}

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/probe_conformance.ipp>
#endif
