#pragma once

#include <gangway/net/detail/acceptor.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::size_t acceptor::max_unauthenticated() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / 4, 1, 1024);
}

GANGWAY_INLINE void acceptor::close() {
  for (listening_socket& each : listeners_) {
    each.acceptor.close();
    each.retry_timer.cancel();
  }
}

GANGWAY_INLINE void acceptor::accept(listening_socket& listener) {
  if (is_full() && !(has_pending(listener) && evict_oldest())) return accept_later(listener);
  listener.acceptor.async_accept([this, &listener](std::error_code problem, asio::ip::tcp::socket socket) {
    if (!listener.acceptor.is_open()) return;
    if (problem) return on_accept_error(listener, problem);
    listener.report_stall_at.reset();
    close_on_exec(socket.native_handle());
    auto connection = std::make_shared<unauthenticated_connection>();
    unauthenticated_.push_back(connection);
    on_accept(std::move(socket), std::move(connection));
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
  remove_expired();
  if (!has_pending(listener)) {
    listener.report_stall_at.reset();
  } else if (!unauthenticated_.empty()) {
    if (evict_oldest()) return accept(listener);
  } else if (!listener.report_stall_at) {
    listener.report_stall_at = stall_report_delay;
  } else if (listener.report_stall_at->passed() && on_stalled) {
    listener.report_stall_at = clock::time_point::max();
    on_stalled(problem);
  }
  accept_later(listener);
}

GANGWAY_INLINE bool acceptor::is_full() {
  const std::size_t limit = max_unauthenticated();
  if (unauthenticated_.size() >= limit || (!unauthenticated_.empty() && unauthenticated_.front().expired())) {
    remove_expired();
  }
  return unauthenticated_.size() >= limit;
}

GANGWAY_INLINE void acceptor::remove_expired() {
  std::erase_if(unauthenticated_, std::mem_fn(&std::weak_ptr<unauthenticated_connection>::expired));
}

GANGWAY_INLINE bool acceptor::evict_oldest() {
  const auto oldest = unauthenticated_.front().lock();
  if (clock::now() - oldest->accepted_at < handshake_grace) return false;
  unauthenticated_.pop_front();
  oldest->evict();
  return true;
}

}  // namespace gangway::detail
