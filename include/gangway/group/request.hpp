#pragma once

#include <exception>
#include <functional>
#include <memory>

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

struct nonblocking_t {};

/// As the last argument of a call on a group: return a `request` at once, and carry on in the background.
inline constexpr nonblocking_t nonblocking;

/// A call under way. Its buffers must stay alive and untouched until it is done. One thread uses it at a time.
class [[nodiscard]] request {
 public:
  /// A request for nothing, which is done.
  request();
  request(request&&) noexcept;
  request& operator=(request other) noexcept;

  /// Cancels a receive that no message has matched, and waits for any other call. During an exception it revokes the
  /// group instead of waiting, since the others may never make their side of the call.
  ~request();

  /// Whether it has finished or failed. `wait` then says which.
  bool done() const;

  /// Waits until it is done, which the group's timeout bounds, and throws if it failed. A receive gives what it took
  /// in.
  received wait();

  /// The same, but false if it is still under way at the deadline. That does no harm to it or to the group.
  [[nodiscard]] bool wait(deadline until);

 private:
  friend detail::private_access;

  explicit request(std::unique_ptr<detail::request_state> started);

  detail::request_state& inner() const { return *state_; }

  std::unique_ptr<detail::request_state> state_;
};

namespace detail {

/// Runs `callback` on the progress thread once `pending` is done, or on this thread if it is done already.
void when_done(request& pending, const std::function<void()>& callback);

}  // namespace detail
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/request.ipp>
#endif
