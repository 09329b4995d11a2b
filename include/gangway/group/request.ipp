#pragma once

#include <gangway/group/request.hpp>

namespace gangway::detail {

GANGWAY_INLINE detached_call::detached_call(std::shared_ptr<waiter> its_driver, std::shared_ptr<const layout> its_group)
    : driver{std::move(its_driver)}, group{std::move(its_group)} {}

}  // namespace gangway::detail

namespace gangway {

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

}  // namespace gangway
