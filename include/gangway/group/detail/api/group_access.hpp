// What other parts of the library need from a process group beyond its public calls, without including the engine.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/api/background_service.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

class trace_buffer;

/// The world rank of the member that first detected the group's failure, or revoked the group.
std::optional<int> reporter_of(const process_group& group);

duration call_timeout_of(const process_group& group);

/// How many members of the group run on this host, including this one.
std::size_t members_on_this_host(const process_group& group);

/// Keeps `service` alive until it has finished or `group` is destroyed.
void add_background_service(const process_group& group, std::shared_ptr<background_service> service);

/// Records every later call on the group and its subgroups in `trace`.
void trace_calls(const process_group& group, std::shared_ptr<trace_buffer> trace);

/// Makes the progress thread take over at once, for calls that were started without waking it.
void wake_progress_thread(const process_group& group);

/// Blocks until the progress thread has run every callback that is already due.
void finish_callbacks(const process_group& group);

/// Sends heartbeats if they are due. A long callback must call this, because it occupies the progress thread.
void send_heartbeats(const process_group& group);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/api/group_access.ipp>
#endif
