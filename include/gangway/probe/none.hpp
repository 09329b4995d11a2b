#pragma once

#include <gangway/probe/policy.hpp>

namespace gangway::probe {

/// For jobs that need no devices.
struct none {
  static inventory detect(const probe_context& /*context*/) { return {}; }
};

}  // namespace gangway::probe
