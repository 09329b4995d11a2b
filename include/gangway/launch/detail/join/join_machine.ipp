#pragma once

#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/launch/detail/join/join_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void join_machine::receive(clock::time_point now, const message& what) {
  session_.receive(now, what);
  if (end_cause()) return;
  if (const auto* given = std::get_if<join_reply>(&what)) reply_ = *given;
  if (const auto* start = std::get_if<start_agent>(&what)) orders_.emplace_back(*start);
  if (const auto* stop = std::get_if<stop_agent>(&what)) orders_.emplace_back(*stop);
  if (const auto* last = std::get_if<goodbye>(&what)) {
    final_message_ = *last;
    session_.end({errc::revoked, "the driver has released this host"});
  }
}

GANGWAY_INLINE void join_machine::tick(clock::time_point now) {
  if (session_.tick(now)) request(requested_);
}

}  // namespace gangway::detail::control
