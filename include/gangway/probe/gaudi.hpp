#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/detail/host_files.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/detail/tool.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {

namespace probe {

/// Intel's Gaudi cards, by module ID, from `hl-smi` or, without it, from sysfs.
struct gaudi {
  static constexpr const char* name = "Gaudi";

  static inventory detect(const probe_context& context);
};

}  // namespace probe
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/gaudi.ipp>
#endif
