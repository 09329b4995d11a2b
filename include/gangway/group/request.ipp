#pragma once

#include <gangway/group/detail/api/request_state.hpp>
#include <gangway/group/request.hpp>

namespace gangway {

GANGWAY_INLINE request::request() = default;
GANGWAY_INLINE request::request(request&&) noexcept = default;
GANGWAY_INLINE request::request(std::unique_ptr<detail::request_state> started) : state_{std::move(started)} {}

GANGWAY_INLINE request& request::operator=(request other) noexcept {
  std::swap(state_, other.state_);
  return *this;
}

GANGWAY_INLINE request::~request() {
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

GANGWAY_INLINE bool request::done() const { return !state_ || state_->call.done.load(std::memory_order_acquire); }

GANGWAY_INLINE received request::wait() {
  static_cast<void>(wait(clock::time_point::max()));
  return state_ ? state_->call.result : received{};
}

GANGWAY_INLINE bool request::wait(deadline until) {
  if (!state_) return true;
  if (!done() || state_->call.failure) state_->driver->wait(state_->call, until.when());
  if (!done()) return false;
  if (state_->call.failure) throw error{*state_->call.failure};
  return true;
}

GANGWAY_INLINE void detail::when_done(request& pending, const std::function<void()>& callback) {
  const auto enlist = [&](engine&) {
    if (!pending.done()) private_access::inner(pending).call.callbacks.push_back(callback);
    return !pending.done();
  };
  // The callback may end the request before the engine has been left.
  const auto driver = pending.done() ? nullptr : private_access::inner(pending).driver;
  if (!driver || !driver->with_engine(enlist)) callback();
}

}  // namespace gangway
