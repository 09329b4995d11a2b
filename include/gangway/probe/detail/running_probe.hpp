#pragma once

#include <algorithm>
#include <cmath>
#include <exception>
#include <future>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway::detail::probing {

/// Throws `errc::invalid_argument` for an empty name, or an amount that is negative or not finite.
void check_amount(const std::string& name, double amount);

/// Runs a probe on its own thread, with a timeout: a call into a vendor's library can hang and cannot be interrupted.
class running_probe {
 public:
  running_probe(const any_probe& probe, probe_context context);
  running_probe(const running_probe&) = delete;
  running_probe& operator=(const running_probe&) = delete;
  ~running_probe();

  /// Waits for the probe. If it fails or times out, the result holds only a warning. Call once.
  inventory result();

 private:
  std::string description_;
  deadline until_;
  duration timeout_;
  std::future<inventory> result_;
  std::thread thread_;
};

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/running_probe.ipp>
#endif
