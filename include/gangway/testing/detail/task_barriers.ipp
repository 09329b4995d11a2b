#pragma once

#include <algorithm>

#include <fmt/ranges.h>

#include <gangway/testing/detail/task_barriers.hpp>

namespace gangway::detail {

GANGWAY_INLINE void task_barriers::check(task_record& waiter) {
  if (!waiter.barrier) return;
  const auto participants = participants_of(waiter);
  if (std::ranges::count(participants, &waiter) == 0) {
    return reply_with_error(waiter, errc::invalid_argument,
                            fmt::format("the roles of a barrier must include the caller's own, {}", waiter.id.job));
  }
  std::vector<std::string> missing;
  for (const task_record* each : participants) {
    if (each->barrier && !each->process->sent_kill && participants_of(*each) == participants) continue;
    if (will_never_arrive(*each, waiter)) {
      return reply_with_error(waiter, errc::peer_lost, each->id.name() + " ended without reaching the barrier");
    }
    missing.push_back(each->id.name());
  }
  if (missing.empty()) return release(participants);
  if (waiter.barrier->until.passed()) {
    reply_with_error(waiter, errc::timed_out,
                     fmt::format("{} did not reach the barrier in time", fmt::join(missing, ", ")));
  }
}

GANGWAY_INLINE std::vector<task_record*> task_barriers::participants_of(const task_record& waiter) const {
  const auto& roles = waiter.barrier->roles;
  std::vector<task_record*> participants;
  for (task_record& task : tasks_) {
    const auto matches =
        roles.empty() ? std::ranges::count(waiter.call->tasks, task.id) : std::ranges::count(roles, task.id.job);
    if (matches > 0) participants.push_back(&task);
  }
  return participants;
}

GANGWAY_INLINE bool task_barriers::will_never_arrive(const task_record& participant, const task_record& waiter) {
  if (!waiter.barrier->roles.empty()) return !participant.process && !participant.was_killed();
  return participant.finished || participant.call->launch != waiter.call->launch;
}

GANGWAY_INLINE void task_barriers::reply_with_error(task_record& waiter, errc code, const std::string& message) {
  waiter.barrier.reset();
  waiter.send(to_task::barrier_reply{.error_code = code, .error_message = message});
}

GANGWAY_INLINE void task_barriers::release(const std::vector<task_record*>& participants) {
  ++generation_;
  const auto size = static_cast<int>(participants.size());
  for (int rank = 0; task_record * each : participants) {
    each->barrier.reset();
    each->send(to_task::barrier_reply{rank++, size, generation_});
  }
}

}  // namespace gangway::detail
