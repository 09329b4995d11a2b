#pragma once

#include <exception>
#include <functional>
#include <memory>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/topology.hpp>
#include <gangway/group/detail/progress/waiter.hpp>
#include <gangway/group/received.hpp>

namespace gangway {
namespace detail {

struct blocking_mode {};

/// A non-blocking call, with what it needs to outlive its group.
struct detached_call {
  detached_call(std::shared_ptr<waiter> its_driver, std::shared_ptr<const layout> its_group);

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
  request& operator=(request other) noexcept;

  /// Cancels a receive that no message has matched, and waits for any other call. During an exception it revokes the
  /// group instead of waiting, since the others may never make their side of the call.
  ~request();

  /// Whether it has finished or failed. `wait` then says which.
  bool done() const { return !state_ || state_->call.done.load(std::memory_order_acquire); }

  /// Waits until it is done, which the group's timeout bounds, and throws if it failed. A receive gives what it took
  /// in.
  received wait();

  /// The same, but false if it is still under way at the deadline. That does no harm to it or to the group.
  [[nodiscard]] bool wait(deadline until);

 private:
  friend detail::private_access;

  explicit request(std::unique_ptr<detail::detached_call> started) : state_{std::move(started)} {}

  detail::detached_call& inner() const { return *state_; }

  std::unique_ptr<detail::detached_call> state_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/request.ipp>
#endif
