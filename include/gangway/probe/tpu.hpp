#pragma once

#include <algorithm>
#include <cctype>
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

/// Detects Google TPU chips on the PCI bus. Labels the host with its position in its slice, from the `TPU_*` variables.
struct tpu {
  static constexpr const char* name = "TPU";

  /// Optional: the instance's `tpu-env` metadata attribute, fetched by the caller. Used where a variable is unset.
  std::string tpu_env;

  inventory detect(const probe_context& context) const;
};

}  // namespace gangway::probe

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/tpu.ipp>
#endif
