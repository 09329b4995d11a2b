// The CPUs and memory that this process may use, given its affinity mask and cgroup limits.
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
#include <gangway/probe/detail/sysfs.hpp>

namespace gangway::detail::probing {

/// The online CPUs of the affinity mask, ascending. Empty if the mask cannot be read.
std::vector<int> allowed_cpus(const path& root);

double usable_cpus(const path& root);

double usable_memory_bytes(const path& root);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/cpus_and_memory.ipp>
#endif
