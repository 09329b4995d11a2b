#pragma once

#include <array>
#include <exception>
#include <new>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {
namespace detail {

void run_and_share_failure(process_group& group, void (*run)(void*), void* work);

}  // namespace detail

/// A collective. Runs `work`, which must not use the group, on each member. If it throws on any member, all members
/// throw the error of the lowest such rank, so that none waits for a member that has given up. The group stays usable.
template <class Work>
void run_collectively(process_group& group, Work work) {
  const auto run = [](void* erased) { static_cast<void>((*static_cast<Work*>(erased))()); };
  detail::run_and_share_failure(group, run, std::addressof(work));
}

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/run_collectively.ipp>
#endif
