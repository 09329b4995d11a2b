#pragma once

#include <algorithm>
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

/// Huawei's Ascend NPUs, from `npu-smi` or, without it, from `/dev`.
struct ascend {
  static constexpr const char* name = "Ascend";

  static inventory detect(const probe_context& context);
};

}  // namespace probe
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/ascend.ipp>
#endif
