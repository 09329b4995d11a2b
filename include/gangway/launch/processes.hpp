#pragma once

#include <functional>
#include <sstream>
#include <string>

#include <gangway/cluster/environment.hpp>
#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/launch/threads.hpp>

namespace gangway {

/// Runs `work` in `size` processes on this host that form a group. Returns the exit status for `main`: 0 if all
/// succeeded, or else 1, with the cause on standard error.
///
/// Each process is this program executed again with the same arguments, so the code before this call runs in each.
/// There, earlier calls to `run_processes` only return the status that they returned in the parent. The processes exit
/// inside this call, and none outlives the caller. Call it from one thread only.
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
