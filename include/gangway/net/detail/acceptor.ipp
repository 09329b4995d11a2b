#pragma once

#include <gangway/net/detail/acceptor.hpp>

namespace gangway::detail {

GANGWAY_INLINE void acceptor::close() {
  for (listening_socket& each : listeners_) {
    each.acceptor.close();
    each.retry_timer.cancel();
  }
}

GANGWAY_INLINE void acceptor::accept(listening_socket& listener) {
  listener.acceptor.async_accept([this, &listener](std::error_code problem, asio::ip::tcp::socket socket) {
    if (!listener.acceptor.is_open()) return;
    if (problem) return on_accept_error(listener, problem);
    listener.report_stall_at.reset();
    close_on_exec(socket.native_handle());
    on_accept(std::move(socket), strangers_.add());
    accept(listener);
  });
}

GANGWAY_INLINE void acceptor::accept_later(listening_socket& listener) {
  listener.retry_timer.expires_after(std::chrono::milliseconds{20});
  listener.retry_timer.async_wait([this, &listener](std::error_code /*cancelled*/) {
    if (listener.acceptor.is_open()) accept(listener);
  });
}

GANGWAY_INLINE void acceptor::on_accept_error(listening_socket& listener, std::error_code problem) {
  if (!has_pending(listener)) {
    listener.report_stall_at.reset();
  } else if (strangers_.evict_one()) {
    return accept(listener);
  } else if (!listener.report_stall_at) {
    listener.report_stall_at = stall_report_delay;
  } else if (listener.report_stall_at->passed() && on_stalled) {
    listener.report_stall_at = clock::time_point::max();
    on_stalled(problem);
  }
  accept_later(listener);
}

}  // namespace gangway::detail
