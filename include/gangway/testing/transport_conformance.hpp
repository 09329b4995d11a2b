#pragma once

#include <array>
#include <cstdint>

#include <gangway/core/detail/config.hpp>
#include <gangway/testing/detail/transport_rig.hpp>

namespace gangway::detail {

class transport_suite {
 public:
  transport_suite(any_transport transport, duration timeout) : transport_{transport}, timeout_{timeout} {}

  void run() const;

 private:
  transport_rig rig_for(std::string_view rule, int size = 2) const { return {transport_, size, rule, timeout_}; }

  void either_end_connects() const;

  void calls_cross() const;

  void long_streams() const;

  void full_streams() const;

  void many_peers() const;

  void losses() const;

  void strangers() const;

  void fetches() const;

  any_transport transport_;
  duration timeout_;
};

}  // namespace gangway::detail

namespace gangway::testing {

/// Holds a transport to the contract of `transport_policy`, with members in this process that listen on the loopback
/// address. A breach is an `errc::mismatch` that names the rule. `timeout` is how long nothing may happen.
void check_transport(any_transport transport, duration timeout = std::chrono::seconds{20});

template <transport_policy Transport>
void check_transport(duration timeout = std::chrono::seconds{20}) {
  check_transport(any_transport::of<Transport>(), timeout);
}

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/transport_conformance.ipp>
#endif
