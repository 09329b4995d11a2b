#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/group/any_transport.hpp>

namespace gangway::testing {

/// Tests a transport against the contract of `transport_policy`, with members in this process that listen on the
/// loopback address. A violation throws an `errc::mismatch` that names the rule. `timeout` is how long to wait without
/// any progress.
void check_transport(any_transport transport, duration timeout = std::chrono::seconds{20});

template <transport_policy Transport>
void check_transport(duration timeout = std::chrono::seconds{20}) {
  check_transport(any_transport::of<Transport>(), timeout);
}

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/transport_conformance.ipp>
#endif
