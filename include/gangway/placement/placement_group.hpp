#pragma once

#include <future>
#include <memory>
#include <string>
#include <utility>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/placement/detail/ledger/group_status.hpp>

namespace gangway {

/// Refers to a group in a ledger, and does not own it. Every call is safe from any thread, even once the ledger is
/// gone.
class placement_group {
 public:
  const std::string& name() const { return news_->name; }
  placement_status status() const { return news_->status(); }

  /// Ready once the group is created, and an `errc::revoked` once it is removed. Ask again after a loss.
  std::shared_future<void> ready() const { return news_->ready(); }

  /// Whether the group is created by the deadline. False at once if it is removed; `status` then tells why.
  [[nodiscard]] bool wait(deadline until) const { return news_->wait(until) == placement_state::created; }

  /// Frees its resources and its name, or takes it out of the queue, and wakes all who wait. It may be repeated.
  void remove() const { news_->remove(); }

 private:
  friend class placement_handle;
  friend detail::private_access;

  explicit placement_group(std::shared_ptr<detail::placing::group_status_tracker> news) : news_{std::move(news)} {}

  std::shared_ptr<detail::placing::group_status_tracker> news_;
};

/// Owns a plain group or a group of slices, and removes it on destruction unless it is detached.
class [[nodiscard]] placement_handle {
 public:
  // The group is copied, so that what has been moved from can still be asked about it.
  placement_handle(placement_handle&& other) noexcept
      : group_{other.group_.news_}, owns_{std::exchange(other.owns_, false)} {}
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

  /// Frees everything that the group took, detached or not. It may be repeated.
  void remove() const { group_.remove(); }

 private:
  friend detail::private_access;

  placement_handle(gangway::placement_group group, bool detached) : group_{std::move(group)}, owns_{!detached} {}

  gangway::placement_group group_;
  bool owns_;
};

}  // namespace gangway
