// How `run_processes` decides that it has failed, and which rank's error it prints. Each rank reports to the parent on
// a socket.
#pragma once

#include <string_view>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/group/membership.hpp>

namespace gangway::detail {

/// Runs one process for each rank until all have exited, or until shortly after one has failed or frozen. Prints the
/// cause of a failure, and returns whether all succeeded.
bool supervise_local_ranks(std::vector<command> ranks, const group_options& options);

/// In a rank: sends the parent heartbeats from now until the process ends.
void start_rank_heartbeat(const group_options& options);

/// In a rank: sends its error to the parent. All ranks fail with the same error, so the parent prints only that of the
/// rank which detected it.
void report_rank_failed(std::string_view message, bool is_root_cause);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/local_ranks.ipp>
#endif
