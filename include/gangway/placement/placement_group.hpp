#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/error.hpp>
#include <gangway/placement/placement.hpp>

namespace gangway {
namespace detail::placing {
class group_status_tracker;
}  // namespace detail::placing

/// A non-owning reference to a placement group. Every call is thread-safe, even after the ledger is destroyed.
class placement_group {
 public:
  const std::string& name() const;
  placement_status status() const;

  /// Becomes ready when the group is created, and throws `errc::revoked` if it is removed. After the group loses a
  /// node, call this again for a new future.
  std::shared_future<void> ready() const;

  /// Whether the group is created by the deadline. Returns false at once if it is removed; `status` then says why.
  [[nodiscard]] bool wait(deadline until) const;

  /// Releases the group's resources and name, or takes it out of the queue, and wakes all waiters. Idempotent.
  void remove() const;

 private:
  friend class placement_handle;
  friend detail::private_access;

  explicit placement_group(std::shared_ptr<detail::placing::group_status_tracker> tracker)
      : tracker_{std::move(tracker)} {}

  std::shared_ptr<detail::placing::group_status_tracker> tracker_;
};

/// Owns a placement group (of bundles or of TPU slices), and removes it on destruction unless it is detached.
class [[nodiscard]] placement_handle {
 public:
  // Copies the group, so that a moved-from handle can still be queried.
  placement_handle(placement_handle&& other) noexcept
      : group_{other.group_.tracker_}, owns_{std::exchange(other.owns_, false)} {}
  placement_handle& operator=(placement_handle other) noexcept {
    std::swap(group_, other.group_);
    std::swap(owns_, other.owns_);
    return *this;
  }
  ~placement_handle() {
    if (owns_) remove();
  }

  const gangway::placement_group& placement_group() const { return group_; }
  std::shared_future<void> ready() const { return group_.ready(); }
  [[nodiscard]] bool wait(deadline until) const { return group_.wait(until); }

  /// Releases all of the group's resources, even if it is detached. Idempotent.
  void remove() const { group_.remove(); }

 private:
  friend detail::private_access;

  placement_handle(gangway::placement_group group, bool detached) : group_{std::move(group)}, owns_{!detached} {}

  gangway::placement_group group_;
  bool owns_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/placement_group.ipp>
#endif
