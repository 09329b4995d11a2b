#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <sched.h>
#include <unistd.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/detail/host_files.hpp>

namespace gangway::detail::probing {

/// Empty if the root does not say.
std::vector<int> allowed_cpus(const path& root);

double usable_cpus(const path& root);

double usable_memory_bytes(const path& root);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/cpus_and_memory.ipp>
#endif
