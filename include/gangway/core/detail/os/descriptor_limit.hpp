#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <sys/resource.h>

#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// Raises the soft `RLIMIT_NOFILE`, whose usual 1,024 is too low for a large job, but only as far as needed, since
/// workers inherit it. If the hard limit is too low, the call that later runs out of descriptors reports it.
inline void allow_descriptors_for(std::size_t workers) {
  const rlim_t needed = 256 + 16 * workers;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) return;
  limit.rlim_cur = std::min(needed, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

/// Throws unless this process can open `count` more descriptors.
inline void require_spare_descriptors(std::size_t count) {
  std::vector<descriptor> spare(count);
  for (descriptor& each : spare) each = descriptor::checked(::eventfd(0, EFD_CLOEXEC), "cannot open a descriptor");
}

}  // namespace gangway::detail
