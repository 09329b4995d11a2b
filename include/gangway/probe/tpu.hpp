#pragma once

#include <cctype>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/detail/host_files.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {

namespace probe {

/// Google's TPU chips, from the PCI bus, and labels for this host's place in its slice, from the `TPU_*` variables.
struct tpu {
  static constexpr const char* name = "TPU";

  /// The text of the instance's `tpu-env` attribute, if the caller has fetched it. It stands in for unset variables.
  std::string tpu_env;

  inventory detect(const probe_context& context) const;
};

}  // namespace probe
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/tpu.ipp>
#endif
