#pragma once

#include <vector>

#include <gangway/probe/policy.hpp>

namespace gangway::probe {

/// For jobs that need no devices.
struct none {
  static std::vector<device> devices(deadline /*until*/) { return {}; }
};

}  // namespace gangway::probe
