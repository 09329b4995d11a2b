#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/store/memory.hpp>

namespace gangway {

/// Runs `work` on `size` threads that form a group. If one throws, the group is revoked, and the first exception is
/// rethrown here once all threads have ended.
void run_threads(any_transport transport, int size, const std::function<void(process_group&)>& work,
                 const group_options& options = {});

template <transport_policy Transport>
void run_threads(int size, const std::function<void(process_group&)>& work, const group_options& options = {}) {
  run_threads(any_transport::of<Transport>(), size, work, options);
}

namespace detail {

/// The memberships of a new group on this host, which share a random secret.
std::vector<membership> local_members(int size, const group_options& options);

/// Runs one thread for each membership, and rethrows the first exception.
void run_members(any_transport transport, std::vector<membership> members,
                 const std::function<void(process_group&)>& work);

/// Runs `work`. If it throws, revokes the group with that message, so that the other members see the cause.
void work_or_revoke(process_group& group, const std::function<void(process_group&)>& work);

}  // namespace detail
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/threads.ipp>
#endif
