#pragma once

#include <gangway/elastic/detail/driver/state/effect_queue.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void effect_queue::push(effect next) { effects_.push_back(std::move(next)); }

GANGWAY_INLINE void effect_queue::send(connection_id connection, message what) {
  if (connection != 0) push(send_message{connection, std::move(what)});
}

GANGWAY_INLINE void effect_queue::close(connection_id connection) { push(close_connection{connection}); }

}  // namespace gangway::detail::control
