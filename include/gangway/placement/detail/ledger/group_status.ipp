#pragma once

#include <gangway/placement/detail/ledger/group_status.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE placement_status removed(std::string reason) {
  return {{placement_outcome::never, std::move(reason), {}}, placement_state::removed};
}

GANGWAY_INLINE group_status_tracker::group_status_tracker(std::string given_name, std::function<void()> remover)
    : name{std::move(given_name)}, remove{std::move(remover)} {}

GANGWAY_INLINE void group_status_tracker::update(placement_status next) {
  const std::lock_guard lock{mutex_};
  const placement_state before = status_.state;
  if (before == placement_state::removed) return;
  status_ = std::move(next);
  if (status_.state == before) return;
  if (before == placement_state::created) ready_ = (promise_ = {}).get_future();
  if (status_.state == placement_state::created) promise_.set_value();
  if (status_.state == placement_state::removed) {
    const error cause{errc::revoked, "the placement group no longer exists: " + status_.reason};
    promise_.set_exception(std::make_exception_ptr(cause));
  }
  changed_.notify_all();
}

GANGWAY_INLINE placement_status group_status_tracker::status() const {
  const std::lock_guard lock{mutex_};
  return status_;
}

GANGWAY_INLINE std::shared_future<void> group_status_tracker::ready() const {
  const std::lock_guard lock{mutex_};
  return ready_;
}

GANGWAY_INLINE placement_state group_status_tracker::wait(deadline until) const {
  std::unique_lock lock{mutex_};
  changed_.wait_until(lock, until.when(), [&] {
    return status_.state == placement_state::created || status_.state == placement_state::removed;
  });
  return status_.state;
}

}  // namespace gangway::detail::placing
