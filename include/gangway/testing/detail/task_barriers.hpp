#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/testing/detail/task_record.hpp>

namespace gangway::detail {

/// The test's side of `task_context::barrier`: decides when a waiting task is released, or gets an error.
class task_barriers {
 public:
  explicit task_barriers(std::deque<task_record>& tasks) : tasks_{tasks} {}

  /// If `waiter` is at a barrier: releases all its participants if they have arrived, or fails `waiter` if they cannot.
  void check(task_record& waiter);

 private:
  /// In rank order.
  std::vector<task_record*> participants_of(const task_record& waiter) const;

  static bool will_never_arrive(const task_record& participant, const task_record& waiter);

  static void reply_with_error(task_record& waiter, errc code, const std::string& message);

  void release(const std::vector<task_record*>& participants);

  std::deque<task_record>& tasks_;
  /// New for each barrier, so that a group which forms after it never reads the address of a dead task.
  std::uint64_t generation_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/task_barriers.ipp>
#endif
