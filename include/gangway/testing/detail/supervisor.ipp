#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/testing/detail/supervisor.hpp>

namespace gangway::detail {

GANGWAY_INLINE supervisor::supervisor(cluster_commons shared)
    : commons{std::move(shared)}, thread_{background_thread([this] { watch(); })} {}

GANGWAY_INLINE supervisor::~supervisor() {
  {
    const auto held = lock();
    closing_ = true;
  }
  changed_.ring();
  thread_.join();
}

GANGWAY_INLINE supervised_task& supervisor::operator[](const task_id& id) {
  const auto found = std::ranges::find(tasks, id, &supervised_task::id);
  if (found == tasks.end()) fail(errc::invalid_argument, "the test cluster has no task {}", id.name());
  return *found;
}

GANGWAY_INLINE void supervisor::watch() {
  for (auto held = lock(); !closing_; progress_.notify_all()) {
    std::vector<pollfd> watched{{changed_.get(), POLLIN, 0}};
    deadline until{std::chrono::minutes{1}};
    for (const auto& task : tasks) {
      if (!task.process) continue;
      for (const int number : task.process->descriptors()) watched.push_back({number, POLLIN, 0});
      if (task.arrival) until = std::min(until, task.arrival->until);
    }
    held.unlock();
    wait_for_any(watched, until);
    changed_.silence();
    held.lock();
    for_each_task([](supervised_task& task) { task.pump(); });
    for_each_task([&](supervised_task& task) { stopping ? dismiss(task) : consider_arrival(task); });
  }
}

GANGWAY_INLINE void supervisor::dismiss(supervised_task& task) {
  task.arrival.reset();
  if (!task.process || std::exchange(task.process->stopping, true)) return;
  if (task.process->frozen) return task.kill();
  task.process->channel.send(task_control::quit);
}

GANGWAY_INLINE std::vector<task_id> supervisor::parties_of(const supervised_task& waiter) const {
  if (waiter.arrival->roles.empty()) return waiter.call->parties;
  const auto roles = words_of(waiter.arrival->roles);
  std::vector<task_id> parties;
  for (const auto& task : tasks) {
    if (std::ranges::count(roles, task.id.job) > 0) parties.push_back(task.id);
  }
  return parties;
}

GANGWAY_INLINE bool supervisor::will_never_come(const supervised_task& party, const supervised_task& waiter) {
  if (!waiter.arrival->roles.empty()) return !party.process && !party.was_killed();
  return party.finished || party.call->launch != waiter.call->launch;
}

GANGWAY_INLINE void supervisor::consider_arrival(supervised_task& waiter) {
  if (!waiter.arrival) return;
  const auto parties = parties_of(waiter);
  if (std::ranges::count(parties, waiter.id) == 0)
    return refuse(waiter, errc::invalid_argument, "a barrier's roles must include one's own");
  std::vector<std::string> missing;
  for (const task_id& id : parties) {
    const auto& party = (*this)[id];
    if (party.arrival && !party.process->doomed && parties_of(party) == parties) continue;
    if (will_never_come(party, waiter))
      return refuse(waiter, errc::peer_lost, id.name() + " ended without reaching the barrier");
    missing.push_back(id.name());
  }
  if (missing.empty()) return release(parties);
  if (waiter.arrival->until.passed()) {
    refuse(waiter, errc::timed_out, fmt::format("{} did not reach the barrier in time", fmt::join(missing, ", ")));
  }
}

GANGWAY_INLINE void supervisor::refuse(supervised_task& waiter, errc code, const std::string& cause) {
  waiter.arrival.reset();
  waiter.process->channel.send(task_control::release, cause, code);
}

GANGWAY_INLINE void supervisor::release(const std::vector<task_id>& parties) {
  ++generation_;
  for (int rank = 0; const task_id& id : parties) {
    auto& party = (*this)[id];
    party.arrival.reset();
    party.process->channel.send(task_control::release, "", rank++, static_cast<int>(parties.size()), generation_);
  }
}

}  // namespace gangway::detail
