#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/detail/host_files.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/detail/nvml.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {

namespace probe {

/// NVIDIA's GPUs and MIG instances, by UUID. NVML is loaded at run time, so one binary runs with or without it.
struct nvidia {
  static constexpr const char* name = "NVIDIA";

  std::string library = "libnvidia-ml.so.1";  ///< As `dlopen` takes it.

  inventory detect(const probe_context& context) const;
};

}  // namespace probe
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/nvidia.ipp>
#endif
