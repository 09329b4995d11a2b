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

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/testing/detail/supervised_task.hpp>

namespace gangway::detail {

/// Watches a test cluster's tasks from a thread of its own, so that output, barriers and restarts go on while the test
/// does something else. Only that thread closes a task's descriptors. Use the public members under `lock()`.
class supervisor {
 public:
  explicit supervisor(cluster_commons shared);
  supervisor(const supervisor&) = delete;
  supervisor& operator=(const supervisor&) = delete;
  ~supervisor();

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

  supervised_task& operator[](const task_id& id);

 private:
  void watch();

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

  static void dismiss(supervised_task& task);

  std::vector<task_id> parties_of(const supervised_task& waiter) const;

  static bool will_never_come(const supervised_task& party, const supervised_task& waiter);

  void consider_arrival(supervised_task& waiter);

  static void refuse(supervised_task& waiter, errc code, const std::string& cause);

  /// Each meeting has a new generation, so that a group formed after it never reads a dead task's address.
  void release(const std::vector<task_id>& parties);

  std::mutex mutex_;
  std::condition_variable progress_;
  event_fd changed_;
  bool closing_ = false;
  std::uint64_t generation_ = 0;
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/supervisor.ipp>
#endif
