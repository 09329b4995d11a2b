#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/elastic/status.hpp>

// Finding this user's jobs on this machine, as `gangway status` does.
namespace gangway {

/// A job's driver. Pass `address` and `key` to `query_status`.
struct running_job {
  std::string address;
  secret key;
  std::optional<int> pid;    ///< Empty for a job that is known only by its address.
  std::string command_line;  ///< Empty if unknown.
};

/// The jobs that this user's processes drive through `run_in_foreground`, `job<>` or the command, sorted by process ID.
/// With `pid`, only the jobs of that process.
std::vector<running_job> find_running_jobs(std::optional<int> pid = std::nullopt);

/// One element of `jobs` in the output of `gangway status --json`.
std::string to_json(const running_job& job, const job_status& status);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/running_jobs.ipp>
#endif
