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

/// Detects discrete Intel GPUs from their DRM render nodes. Each tile counts as one GPU, unless
/// `ZE_FLAT_DEVICE_HIERARCHY` is `COMPOSITE`.
struct intel_gpu {
  static constexpr const char* name = "Intel GPU";

  static inventory detect(const probe_context& context);
};

}  // namespace gangway::probe

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/intel_gpu.ipp>
#endif
