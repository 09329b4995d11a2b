#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <utility>

#include <gangway/core/deadline.hpp>
#include <gangway/core/error.hpp>
#include <gangway/placement/placement.hpp>

namespace gangway::detail::placing {

/// The latest word on one group, which its ledger writes and any thread may wait on.
class group_status_tracker {
 public:
  group_status_tracker(std::string given_name, std::function<void()> remover)
      : name{std::move(given_name)}, remove{std::move(remover)} {}

  const std::string name;
  const std::function<void()> remove;

  void update(placement_status next) {
    const std::lock_guard lock{mutex_};
    const placement_state before = status_.state;
    if (before == placement_state::removed) return;
    status_ = std::move(next);
    if (status_.state == before) return;
    if (before == placement_state::created) ready_ = (promise_ = {}).get_future();
    if (status_.state == placement_state::created) promise_.set_value();
    if (status_.state == placement_state::removed) promise_.set_exception(std::make_exception_ptr(gone(status_)));
    changed_.notify_all();
  }

  placement_status status() const {
    const std::lock_guard lock{mutex_};
    return status_;
  }

  std::shared_future<void> ready() const {
    const std::lock_guard lock{mutex_};
    return ready_;
  }

  /// Until it is created or removed.
  placement_state wait(deadline until) const {
    std::unique_lock lock{mutex_};
    changed_.wait_until(lock, until.when(), [&] {
      return status_.state == placement_state::created || status_.state == placement_state::removed;
    });
    return status_.state;
  }

  static error gone(const placement_status& last) {
    return {errc::revoked, "the placement group no longer exists: " + last.reason};
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  placement_status status_;
  std::promise<void> promise_;
  std::shared_future<void> ready_ = promise_.get_future();
};

}  // namespace gangway::detail::placing
