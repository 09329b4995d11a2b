// What `state` and `worker` need from the group of a generation, beyond its public calls.
#pragma once

#include <cstdint>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// The two rounds of a commit: an allreduce with `max`, and a barrier. Errors and traces call both "commit".
void vote_on_commit(const process_group& group, std::span<std::uint64_t> votes);
void confirm_commit(const process_group& group);

/// Call it before throwing `roster_change`, so that the requests which that destroys do not look like a failure.
void begin_roster_change(const process_group& group);

/// Records that the program will make no more calls. A member that waits for it then fails, instead of timing out.
void mark_returned(const process_group& group);

/// Starts counting the calls, on the group and its subgroups, that throw the group's failure to this thread.
void count_failed_calls(const process_group& group);
std::uint64_t failed_calls(const process_group& group);

/// Ends the group's generation, and frees its endpoint for the next. A later call on one of its subgroups is an error
/// that says so.
void retire(const process_group& group);

/// `process_group::leave`, unless the program still has a subgroup.
void leave_if_last(process_group& group);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/api/elastic_access.ipp>
#endif
