#pragma once

#include <concepts>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>

namespace gangway {

/// An accelerator on this host.
struct device {
  std::string kind;  ///< Such as "GPU".
  std::string id;    ///< What its vendor's software calls it.

  friend bool operator==(const device&, const device&) = default;
};

/// Answers "which devices are here?". Each host's agent asks once, before it starts any worker.
///
/// - `devices(deadline)` gives every device that this process may use, each once, always in the same order.
/// - A host without the hardware or its software has no devices, which is not an error.
/// - It returns by the deadline, and makes no network request.
template <class Probe>
concept probe_policy = std::copy_constructible<Probe> && requires(Probe& probe, deadline until) {
  { probe.devices(until) } -> std::convertible_to<std::vector<device>>;
};

}  // namespace gangway
