#pragma once

#include <exception>
#include <functional>
#include <memory>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/topology.hpp>
#include <gangway/group/detail/progress/waiter.hpp>
#include <gangway/group/received.hpp>

namespace gangway {
namespace detail {

struct blocking_mode {};

/// A non-blocking call, with what it needs to outlive its group.
struct detached_call {
  detached_call(std::shared_ptr<waiter> its_driver, std::shared_ptr<const layout> its_group)
      : driver{std::move(its_driver)}, group{std::move(its_group)} {}

  std::shared_ptr<waiter> driver;
  std::shared_ptr<const layout> group;
  operation call;
};

}  // namespace detail

struct nonblocking_t {};

/// As the last argument of a call on a group: return a `request` at once, and carry on in the background.
inline constexpr nonblocking_t nonblocking;

/// A call under way. Its buffers must stay alive and untouched until it is done. One thread uses it at a time.
class [[nodiscard]] request {
 public:
  /// A request for nothing, which is done.
  request() = default;
  request(request&&) noexcept = default;
  request& operator=(request other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }

  /// Cancels a receive that no message has matched, and waits for any other call. During an exception it revokes the
  /// group instead of waiting, since the others may never make their side of the call.
  ~request() {
    if (done()) return;
    state_->driver->with_engine([&](detail::engine& engine) {
      if (done() || engine.cancel(state_->call) || std::uncaught_exceptions() == 0) return;
      const int rank = engine.links().rank();
      engine.revoke({errc::revoked,
                     fmt::format("an exception on rank {} abandoned its {}", rank, describe(state_->call.about.call)),
                     rank});
    });
    state_->driver->wait(state_->call, clock::time_point::max());
  }

  /// Whether it has finished or failed. `wait` then says which.
  bool done() const { return !state_ || state_->call.done.load(std::memory_order_acquire); }

  /// Waits until it is done, which the group's timeout bounds, and throws if it failed. A receive gives what it took
  /// in.
  received wait() {
    static_cast<void>(wait(clock::time_point::max()));
    return state_ ? state_->call.result : received{};
  }

  /// The same, but false if it is still under way at the deadline. That does no harm to it or to the group.
  [[nodiscard]] bool wait(deadline until) {
    if (!state_) return true;
    if (!done() || state_->call.failure) state_->driver->wait(state_->call, until.when());
    if (!done()) return false;
    if (state_->call.failure) throw error{*state_->call.failure};
    return true;
  }

 private:
  friend detail::private_access;

  explicit request(std::unique_ptr<detail::detached_call> started) : state_{std::move(started)} {}

  detail::detached_call& inner() const { return *state_; }

  std::unique_ptr<detail::detached_call> state_;
};

}  // namespace gangway
