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

/// Detects Huawei Ascend NPUs with `npu-smi` or, if that is not installed, from `/dev`.
struct ascend {
  static constexpr const char* name = "Ascend";

  static inventory detect(const probe_context& context);
};

}  // namespace gangway::probe

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/ascend.ipp>
#endif
