#pragma once

#include <optional>
#include <stop_token>
#include <system_error>

#include <gangway/core/detail/fail.hpp>
#include <gangway/launch/threads.hpp>

namespace gangway::detail {

GANGWAY_INLINE void work_or_revoke(process_group& group, const std::function<void(process_group&)>& work) {
  try {
    work(group);
  } catch (const std::exception& thrown) {
    group.revoke({errc::job_failed, fmt::format("rank {} failed: {}", group.rank(), thrown.what()), group.rank()});
    throw;
  }
}

GANGWAY_INLINE void run_members(any_transport transport, std::vector<membership> members,
                                const std::function<void(process_group&)>& work) {
  store::memory keys;
  std::stop_source cancel;
  std::mutex mutex;
  std::exception_ptr first_failure;
  // The exception is recorded before the group is revoked, so that the errors of the other members come after it.
  const auto record_failure_of = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (...) {
      const std::scoped_lock lock{mutex};
      if (!first_failure) first_failure = std::current_exception();
      throw;
    }
  };
  const auto run_member = [&](membership& self) {
    std::optional<process_group> group;
    try {
      self.cancel = cancel.get_token();
      record_failure_of([&] { group = form_group(transport, self, keys); });
      work_or_revoke(*group, [&](process_group& ours) {
        record_failure_of([&] {
          work(ours);
          ours.leave();
        });
      });
    } catch (...) {
      if (!group) cancel.request_stop();  // The others would wait for this member to join.
    }
  };
  {
    std::vector<std::jthread> threads;
    try {
      for (membership& self : members) threads.emplace_back(run_member, std::ref(self));
    } catch (const std::system_error& failure) {
      cancel.request_stop();
      fail(errc::system, "cannot start {} threads: {}", members.size(), failure.what());
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

GANGWAY_INLINE std::vector<membership> local_members(int size, const group_options& options) {
  if (size < 1) fail(errc::invalid_argument, "a group needs at least one member, not {}", size);
  std::vector<membership> members(size, {.size = size, .secret = secret::random(), .options = options});
  for (int rank = 0; rank < size; ++rank) members[rank].rank = rank;
  return members;
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE void run_threads(any_transport transport, int size, const std::function<void(process_group&)>& work,
                                const group_options& options) {
  detail::run_members(transport, detail::local_members(size, options), work);
}

}  // namespace gangway
