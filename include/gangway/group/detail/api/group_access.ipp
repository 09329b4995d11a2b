#pragma once

#include <utility>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/group/detail/api/group_access.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::optional<int> reporter_of(const process_group& group) {
  return private_access::inner(group).waiter().with_engine(
      [](engine& ours) { return ours.revoked() ? std::optional{ours.revoked()->reporter_rank} : std::nullopt; });
}

GANGWAY_INLINE duration call_timeout_of(const process_group& group) { return private_access::inner(group).timeout(); }

GANGWAY_INLINE std::size_t members_on_this_host(const process_group& group) {
  return private_access::inner(group).group().same_host.ranks.size();
}

GANGWAY_INLINE void add_background_service(const process_group& group, std::shared_ptr<background_service> service) {
  private_access::inner(group).add_service(std::move(service));
}

GANGWAY_INLINE void trace_calls(const process_group& group, std::shared_ptr<trace_buffer> trace) {
  private_access::inner(group).set_trace(std::move(trace));
}

GANGWAY_INLINE void wake_progress_thread(const process_group& group) {
  private_access::inner(group).waiter().request_takeover();
}

GANGWAY_INLINE void finish_callbacks(const process_group& group) {
  private_access::inner(group).waiter().finish_callbacks();
}

GANGWAY_INLINE void send_heartbeats(const process_group& group) {
  private_access::inner(group).waiter().with_engine([](engine& ours) { ours.messages().send_heartbeats(); });
}

}  // namespace gangway::detail
