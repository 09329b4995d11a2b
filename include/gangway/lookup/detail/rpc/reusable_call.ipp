#pragma once

#include <gangway/group/detail/api/call_signature.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/lookup/detail/rpc/reusable_call.hpp>

namespace gangway::detail {

GANGWAY_INLINE void reusable_call::send(int to, std::span<const std::byte> message, int tag) {
  start(bytes_call{call_kind::send, collectives::send}.from(message).sized_as(message).between(me(), to, tag).plan());
}

GANGWAY_INLINE void reusable_call::receive(int from, std::span<std::byte> room, int tag) {
  start(bytes_call{call_kind::receive, collectives::receive}.in_place(room).between(me(), from, tag).plan());
}

GANGWAY_INLINE bool reusable_call::wait(deadline until) {
  if (!done() || call_->failure) group_.driver().wait(*call_, until.when());
  return done();
}

GANGWAY_INLINE void reusable_call::cancel() {
  group_.driver().with_engine([&](engine& ours) { return done() || ours.cancel(*call_); });
}

GANGWAY_INLINE void reusable_call::start(call_plan plan) {
  auto room_for_callbacks = std::move(call_->callbacks);
  call_.emplace().callbacks = std::move(room_for_callbacks);
  group_.start_quietly(*call_, std::move(plan));
}

}  // namespace gangway::detail
