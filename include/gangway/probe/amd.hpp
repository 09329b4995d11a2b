#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/detail/host_files.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {

namespace probe {

/// AMD's GPUs, from the kernel's KFD topology. Each partition of a card is one.
struct amd {
  static constexpr const char* name = "AMD";

  static inventory detect(const probe_context& context);
};

}  // namespace probe
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/amd.ipp>
#endif
