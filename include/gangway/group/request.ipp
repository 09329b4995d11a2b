#pragma once

#include <algorithm>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/api/request_state.hpp>
#include <gangway/group/detail/failure/planned_revocation.hpp>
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
  state_->waiter->with_engine([&](detail::engine& engine) {
    if (done() || engine.cancel(state_->call) || std::uncaught_exceptions() == 0) return;
    if (state_->waiter->is_changing_roster()) return engine.revoke(detail::left_for_roster_change());
    const int rank = engine.peers().rank();
    engine.revoke({errc::revoked,
                   fmt::format("rank {} destroyed its unfinished {} while an exception was propagating", rank,
                               describe(state_->call.envelope.signature)),
                   rank});
  });
  state_->waiter->wait(state_->call, clock::time_point::max());
}

GANGWAY_INLINE bool request::done() const { return !state_ || state_->call.done.load(std::memory_order_acquire); }

GANGWAY_INLINE received request::wait() {
  static_cast<void>(wait(clock::time_point::max()));
  return state_ ? state_->call.result : received{};
}

GANGWAY_INLINE bool request::wait(deadline until) {
  if (!state_) return true;
  if (!done() || state_->call.failure) state_->waiter->wait(state_->call, until.when());
  if (!done()) return false;
  if (state_->call.failure) throw error{*state_->call.failure};
  return true;
}

GANGWAY_INLINE std::optional<completed> wait_any(std::span<request> requests) {
  return wait_any(requests, clock::time_point::max());
}

GANGWAY_INLINE std::optional<completed> wait_any(std::span<request> requests, deadline until) {
  detail::waiter* waiter = nullptr;
  std::vector<detail::operation*> calls;
  for (const request& each : requests) {
    if (!each.state_) continue;
    if (waiter != nullptr && waiter != each.state_->waiter.get()) {
      detail::fail(errc::invalid_argument,
                   "wait_any: the requests belong to groups that were formed separately; wait for each group's apart");
    }
    waiter = each.state_->waiter.get();
    calls.push_back(&each.state_->call);
  }
  const auto is_done = [](const request& each) { return each.state_ && each.done(); };
  if (waiter != nullptr && std::ranges::none_of(requests, is_done)) waiter->wait_any(calls, until.when());
  const auto found = std::ranges::find_if(requests, is_done);
  if (found == requests.end()) return std::nullopt;
  return completed{static_cast<std::size_t>(found - requests.begin()), std::exchange(*found, request{}).wait()};
}

GANGWAY_INLINE void detail::when_done(request& pending, const std::function<void()>& callback) {
  const auto enlist = [&](engine&) {
    if (!pending.done()) private_access::inner(pending).call.callbacks.push_back(callback);
    return !pending.done();
  };
  // Keep the waiter alive here: the callback may destroy the request before the engine is unlocked.
  const auto waiter = pending.done() ? nullptr : private_access::inner(pending).waiter;
  if (!waiter || !waiter->with_engine(enlist)) callback();
}

}  // namespace gangway
