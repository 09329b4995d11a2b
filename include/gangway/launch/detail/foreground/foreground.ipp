#pragma once

#include <gangway/launch/detail/foreground/foreground.hpp>

namespace gangway::detail {

GANGWAY_INLINE int report(const std::function<job_result()>& run, std::FILE* results) {
  try {
    const job_result result = run();
    if (result.failure) throw error{*result.failure};
    print_now(results, result.output);
    return 0;
  } catch (const std::exception& thrown) {
    std::fprintf(stderr, "gangway: %s\n", thrown.what());
    return 1;
  }
}

}  // namespace gangway::detail
