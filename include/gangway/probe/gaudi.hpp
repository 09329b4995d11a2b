#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway::probe {

/// Detects Intel Gaudi cards with `hl-smi` or, if that is not installed, from sysfs. A device's ID is its module ID.
struct gaudi {
  static constexpr const char* name = "Gaudi";

  static inventory detect(const probe_context& context);
};

}  // namespace gangway::probe

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/gaudi.ipp>
#endif
