#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <utility>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/placement/placement.hpp>

namespace gangway::detail::placing {

/// The final status of a group that no longer exists.
placement_status removed(std::string reason);

/// The latest status of one placement group. The ledger updates it, and any thread may wait on it.
class group_status_tracker {
 public:
  group_status_tracker(std::string given_name, std::function<void()> remover);

  const std::string name;
  const std::function<void()> remove;

  void update(placement_status next);

  placement_status status() const;

  std::shared_future<void> ready() const;

  /// Waits until the group is created or removed, or the deadline passes.
  placement_state wait(deadline until) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  placement_status status_;
  std::promise<void> promise_;
  std::shared_future<void> ready_ = promise_.get_future();
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/ledger/group_status.ipp>
#endif
