#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/detail/host_files.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {
namespace detail::probing {

struct intel_card {
  std::string model;
  int tiles = 1;
};

}  // namespace detail::probing

namespace probe {

/// Intel's discrete GPUs, from their render nodes. Each tile is one, unless `ZE_FLAT_DEVICE_HIERARCHY` is `COMPOSITE`.
struct intel_gpu {
  static constexpr const char* name = "Intel GPU";

  static inventory detect(const probe_context& context);
};

}  // namespace probe
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/intel_gpu.ipp>
#endif
