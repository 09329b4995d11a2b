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

/// Detects NVIDIA GPUs and MIG instances; a device's ID is its UUID. NVML is loaded at run time, so the same binary
/// runs with or without it.
struct nvidia {
  static constexpr const char* name = "NVIDIA";

  std::string library = "libnvidia-ml.so.1";  ///< The name or path of NVML, for `dlopen`.

  inventory detect(const probe_context& context) const;
};

}  // namespace gangway::probe

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/nvidia.ipp>
#endif
