#pragma once

#include <functional>
#include <string>

#include <gangway/cluster/environment.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/launch/detail/local_ranks.hpp>
#include <gangway/launch/threads.hpp>

namespace gangway {
namespace detail {

/// Tells a process that `run_processes` started it: "rank size port secret :statuses", with a digit for each earlier
/// call. Only its owner can read its environment.
inline constexpr const char* place_variable = "GANGWAY_PROCESS_PLACE";

}  // namespace detail

/// Runs `work` in `size` processes on this host that form a group, and gives the status for `main` to return: 0 if all
/// succeeded, or else 1, with the cause on standard error. The processes are this program again, with its arguments, so
/// what comes before this call runs in each, where earlier calls just return what they did here. The processes end
/// inside the call, and none outlives the caller. Call it from one thread only.
[[nodiscard]] int run_processes(any_transport transport, int size, const std::function<void(process_group&)>& work,
                                const group_options& options = {});

template <transport_policy Transport>
[[nodiscard]] int run_processes(int size, const std::function<void(process_group&)>& work,
                                const group_options& options = {}) {
  return run_processes(any_transport::of<Transport>(), size, work, options);
}

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/processes.ipp>
#endif
