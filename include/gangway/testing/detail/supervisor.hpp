#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <poll.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/testing/detail/supervised_task.hpp>

namespace gangway::detail {

/// Watches a test cluster's tasks from a thread of its own, so that output, barriers and restarts go on while the test
/// does something else. Only that thread closes a task's descriptors. Use the public members under `lock()`.
class supervisor {
 public:
  explicit supervisor(cluster_commons shared)
      : commons{std::move(shared)}, thread_{background_thread([this] { watch(); })} {}
  supervisor(const supervisor&) = delete;
  supervisor& operator=(const supervisor&) = delete;
  ~supervisor() {
    {
      const auto held = lock();
      closing_ = true;
    }
    changed_.ring();
    thread_.join();
  }

  cluster_commons commons;
  std::deque<supervised_task> tasks;  ///< In the order of ranks.
  bool stopping = false;              ///< Has each task asked to quit, once what it has already said is taken in.

  std::unique_lock<std::mutex> lock() { return std::unique_lock{mutex_}; }

  /// Has the thread look again, after a change to the tasks.
  void wake() const { changed_.ring(); }

  template <class Condition>
  bool wait(std::unique_lock<std::mutex>& held, deadline until, Condition condition) {
    wake();
    return progress_.wait_until(held, until.when(), condition);
  }

  supervised_task& operator[](const task_id& id) {
    const auto found = std::ranges::find(tasks, id, &supervised_task::id);
    if (found == tasks.end()) fail(errc::invalid_argument, "the test cluster has no task {}", id.name());
    return *found;
  }

 private:
  void watch() {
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

  template <class Action>
  void for_each_task(Action action) {
    for (auto& task : tasks) {
      try {
        action(task);
      } catch (const std::exception& trouble) {
        task.record_failure(fmt::format("could not be supervised: {}", trouble.what()));
        task.finished = true;
        task.arrival.reset();
        task.process.reset();
      }
    }
  }

  static void dismiss(supervised_task& task) {
    task.arrival.reset();
    if (!task.process || std::exchange(task.process->stopping, true)) return;
    if (task.process->frozen) return task.kill();
    task.process->channel.send(task_control::quit);
  }

  std::vector<task_id> parties_of(const supervised_task& waiter) const {
    if (waiter.arrival->roles.empty()) return waiter.call->parties;
    const auto roles = words_of(waiter.arrival->roles);
    std::vector<task_id> parties;
    for (const auto& task : tasks) {
      if (std::ranges::count(roles, task.id.job) > 0) parties.push_back(task.id);
    }
    return parties;
  }

  static bool will_never_come(const supervised_task& party, const supervised_task& waiter) {
    if (!waiter.arrival->roles.empty()) return !party.process && !party.was_killed();
    return party.finished || party.call->launch != waiter.call->launch;
  }

  void consider_arrival(supervised_task& waiter) {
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

  static void refuse(supervised_task& waiter, errc code, const std::string& cause) {
    waiter.arrival.reset();
    waiter.process->channel.send(task_control::release, cause, code);
  }

  /// Each meeting has a new generation, so that a group formed after it never reads a dead task's address.
  void release(const std::vector<task_id>& parties) {
    ++generation_;
    for (int rank = 0; const task_id& id : parties) {
      auto& party = (*this)[id];
      party.arrival.reset();
      party.process->channel.send(task_control::release, "", rank++, static_cast<int>(parties.size()), generation_);
    }
  }

  std::mutex mutex_;
  std::condition_variable progress_;
  event_fd changed_;
  bool closing_ = false;
  std::uint64_t generation_ = 0;
  std::thread thread_;
};

}  // namespace gangway::detail
