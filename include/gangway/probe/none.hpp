#pragma once

#include <gangway/probe/policy.hpp>

namespace gangway::probe {

/// A probe that detects nothing, for jobs that need no devices.
struct none {
  static inventory detect(const probe_context& /*context*/) { return {}; }
};

}  // namespace gangway::probe
