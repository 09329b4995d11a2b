#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <string>
#include <utility>

#include <gangway/placement/detail/group_news.hpp>

namespace gangway {

/// Refers to a group in a ledger, and does not own it. Every call is safe from any thread, even once the ledger is
/// gone.
class placement_group {
 public:
  explicit placement_group(std::shared_ptr<detail::placing::group_news> news) : news_{std::move(news)} {}

  const std::string& name() const { return news_->name; }
  placement_status status() const { return news_->status(); }

  /// Ready once the group is created, and an `errc::revoked` once it is removed. Ask again after a loss.
  std::shared_future<void> ready() const { return news_->ready(); }

  /// Whether the group is created by the deadline. Throws `errc::revoked` if it is removed.
  bool wait(deadline until = std::chrono::seconds{30}) const {
    const placement_state state = news_->wait(until);
    if (state == placement_state::removed) throw detail::placing::group_news::gone(status());
    return state == placement_state::created;
  }

  /// Frees its resources and its name, or takes it out of the queue, and wakes all who wait. It may be repeated.
  void remove() const { news_->remove(); }

 private:
  friend class placement_handle;

  std::shared_ptr<detail::placing::group_news> news_;
};

/// Owns a plain group or a group of slices, and removes it on destruction unless it is detached.
class [[nodiscard]] placement_handle {
 public:
  placement_handle(gangway::placement_group group, bool detached) : group_{std::move(group)}, owns_{!detached} {}
  // The group is copied, so that what has been moved from can still be asked about it.
  placement_handle(placement_handle&& other) noexcept
      : group_{other.group_.news_}, owns_{std::exchange(other.owns_, false)} {}
  placement_handle& operator=(placement_handle other) noexcept {
    std::swap(group_, other.group_);
    std::swap(owns_, other.owns_);
    return *this;
  }
  ~placement_handle() {
    if (owns_) shutdown();
  }

  const gangway::placement_group& placement_group() const { return group_; }
  std::shared_future<void> ready() const { return group_.ready(); }

  /// Whether the group is created by the deadline. False if it no longer exists.
  bool wait(deadline until = std::chrono::seconds{30}) const {
    return group_.news_->wait(until) == placement_state::created;
  }

  /// Frees everything that the group took, detached or not. It may be repeated.
  void shutdown() const { group_.remove(); }

 private:
  gangway::placement_group group_;
  bool owns_;
};

}  // namespace gangway
