#pragma once

#include <sys/resource.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

GANGWAY_INLINE void vfail(errc code, fmt::string_view message, fmt::format_args args) {
  throw error{code, fmt::vformat(message, args)};
}

GANGWAY_INLINE void vfail_system(fmt::string_view action, fmt::format_args args) {
  const int cause = errno;
  fail(errc::system, "{}: {}", fmt::vformat(action, args), describe_error({cause, std::system_category()}));
}

/// Such as "`ulimit -v`, which is 60000". Empty if there is no such limit.
inline std::string describe_limit(char flag) {
  rlimit limit{};
  if (::getrlimit(flag == 'v' ? RLIMIT_AS : RLIMIT_NPROC, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return {};
  return fmt::format("`ulimit -{}`, which is {}", flag, flag == 'v' ? limit.rlim_cur / 1024 : limit.rlim_cur);
}

GANGWAY_INLINE void fail_to_create(std::string_view what, int cause) {
  std::string reason = describe_error({cause, std::system_category()});
  if (cause == EAGAIN) {  // Also what a thread gets if there is no room for its stack.
    reason += " (raise ";
    for (const char flag : {'v', 'u'}) {
      if (const std::string limit = describe_limit(flag); !limit.empty()) reason += limit + ", or ";
    }
    reason += "the cgroup's pids.max)";
  }
  fail(errc::system, "cannot start {}: {}", what, reason);
}

GANGWAY_INLINE std::string describe_error(std::error_code problem) {
  std::string limit;
  if (problem.value() == EMFILE) limit = "`ulimit -n`";
  if (problem.value() == ENOMEM) limit = describe_limit('v');
  return problem.message() + (limit.empty() ? "" : " (raise " + limit + ')');
}

}  // namespace gangway::detail
