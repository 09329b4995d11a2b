#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/error.hpp>
#include <gangway/group/received.hpp>

namespace gangway {
namespace detail {

struct blocking_mode {};

struct request_state;

}  // namespace detail

struct completed;

struct nonblocking_t {};

/// Pass this as the last argument of a call on a group to get a `request` at once, while the call continues in the
/// background.
inline constexpr nonblocking_t nonblocking;

/// A non-blocking call in progress. Its buffers must stay alive and untouched until it is done. Only one thread may use
/// it at a time.
class [[nodiscard]] request {
 public:
  /// An empty request, which is already done.
  request();
  request(request&&) noexcept;
  request& operator=(request other) noexcept;

  /// Cancels a receive or probe that no message has matched, and waits for any other call. While an exception is
  /// propagating it revokes the group instead of waiting, because the other members may never make their side of the
  /// call.
  ~request();

  /// Whether the call has finished or failed. `wait` then tells which.
  bool done() const;

  /// Waits until the call is done, which the group's timeout bounds, and throws if it failed. For a receive, returns
  /// the sender and the count.
  received wait();

  /// Like `wait()`, but returns false if the call is still in progress at the deadline. The call and the group are
  /// unaffected.
  [[nodiscard]] bool wait(deadline until);

 private:
  friend detail::private_access;
  friend std::optional<completed> wait_any(std::span<request> requests, deadline until);

  explicit request(std::unique_ptr<detail::request_state> started);

  detail::request_state& inner() const { return *state_; }

  std::unique_ptr<detail::request_state> state_;
};

/// The request that `wait_any` found done.
struct completed {
  std::size_t index = 0;
  /// What its `wait` would have returned.
  received result;
};

/// Waits until one of the requests is done, replaces it with an empty one, and throws if its call failed. Skips empty
/// requests, and returns nothing if all are empty. They must belong to one group or its subgroups.
std::optional<completed> wait_any(std::span<request> requests);

/// Also returns nothing at the deadline. The calls and the group are unaffected.
std::optional<completed> wait_any(std::span<request> requests, deadline until);

namespace detail {

/// Runs `callback` on the progress thread once `pending` is done, or on this thread if it is done already.
void when_done(request& pending, const std::function<void()>& callback);

}  // namespace detail
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/request.ipp>
#endif
