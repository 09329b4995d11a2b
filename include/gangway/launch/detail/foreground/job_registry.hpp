#pragma once

#include <string>
#include <string_view>

#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/core/secret.hpp>

/// How `find_running_jobs` finds a user's jobs. Each driver keeps its address and secret in a memfd, which only that
/// user can open through /proc, and which disappears with the process.
namespace gangway::detail::job_registry {

/// How an entry appears in /proc/PID/fd.
inline constexpr std::string_view link_target = "/memfd:gangway-job (deleted)";

/// Lists a job for as long as the returned file is open.
inline shared_memory add(const std::string& address, const secret& key) {
  return {"gangway-job", address + '\n' + key.reveal()};
}

}  // namespace gangway::detail::job_registry
