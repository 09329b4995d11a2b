#pragma once

#include <utility>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/group/detail/api/reusable_request.hpp>

namespace gangway::detail {

GANGWAY_INLINE reusable_request::reusable_request(const process_group& group) : group_{private_access::inner(group)} {
  call_.emplace().done = true;
}

GANGWAY_INLINE void reusable_request::send(int to, std::span<const std::byte> message, int tag) {
  typed_call<std::byte> sending{call_kind::send, collectives::send};
  start(sending.from(message).sized_as(message).sending(group_.group().everyone.me, to, tag).plan());
}

GANGWAY_INLINE void reusable_request::receive(int from, std::span<std::byte> room, int tag) {
  typed_call<std::byte> receiving{call_kind::receive, collectives::receive};
  start(receiving.in_place(room).receiving(from, tag).plan());
}

GANGWAY_INLINE void reusable_request::barrier() { start({{.kind = call_kind::barrier}, collectives::barrier}); }

GANGWAY_INLINE bool reusable_request::wait(deadline until) {
  if (!done() || call_->failure) group_.waiter().wait(*call_, until.when());
  return done();
}

GANGWAY_INLINE reusable_request::callback reusable_request::wait_for_callback(
    deadline until, const std::function<bool(const callback&)>& wanted) {
  if (done() || until.passed()) return nullptr;
  return group_.waiter().wait_for_callback(*call_, until.when(), std::cref(wanted));
}

GANGWAY_INLINE void reusable_request::then(callback next) {
  group_.waiter().add_callback_without_wake(*call_, std::move(next));
}

GANGWAY_INLINE void reusable_request::cancel() {
  group_.waiter().with_engine([&](engine& ours) { return done() || ours.cancel(*call_); });
}

GANGWAY_INLINE void reusable_request::start(call_plan&& plan) {
  auto callback_storage = std::move(call_->callbacks);
  call_.emplace().callbacks = std::move(callback_storage);
  group_.start_without_wake(*call_, std::move(plan));
}

}  // namespace gangway::detail
