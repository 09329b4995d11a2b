#pragma once

#include <gangway/net/detail/acceptor.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::size_t acceptor::most_strangers() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / 4, 1, 1024);
}

GANGWAY_INLINE void acceptor::shut() {
  for (door& each : doors_) {
    each.acceptor.close();
    each.pause.cancel();
  }
}

GANGWAY_INLINE void acceptor::accept(door& at) {
  if (is_full() && !(has_caller(at) && make_room())) return accept_later(at);
  at.acceptor.async_accept([this, &at](std::error_code problem, asio::ip::tcp::socket socket) {
    if (!at.acceptor.is_open()) return;
    if (problem) return endure(at, problem);
    at.complain_at.reset();
    close_on_exec(socket.native_handle());
    auto newcomer = std::make_shared<unauthenticated_connection>();
    strangers_.push_back(newcomer);
    on_caller(std::move(socket), std::move(newcomer));
    accept(at);
  });
}

GANGWAY_INLINE void acceptor::accept_later(door& at) {
  at.pause.expires_after(std::chrono::milliseconds{20});
  at.pause.async_wait([this, &at](std::error_code /*cancelled*/) {
    if (at.acceptor.is_open()) accept(at);
  });
}

GANGWAY_INLINE void acceptor::endure(door& at, std::error_code problem) {
  forget_the_known();
  if (!has_caller(at)) {
    at.complain_at.reset();
  } else if (!strangers_.empty()) {
    if (make_room()) return accept(at);
  } else if (!at.complain_at) {
    at.complain_at = tolerable_stall;
  } else if (at.complain_at->passed() && on_stalled) {
    at.complain_at = clock::time_point::max();
    on_stalled(problem);
  }
  accept_later(at);
}

GANGWAY_INLINE bool acceptor::is_full() {
  const std::size_t most = most_strangers();
  if (strangers_.size() >= most || (!strangers_.empty() && strangers_.front().expired())) forget_the_known();
  return strangers_.size() >= most;
}

GANGWAY_INLINE void acceptor::forget_the_known() {
  std::erase_if(strangers_, std::mem_fn(&std::weak_ptr<unauthenticated_connection>::expired));
}

GANGWAY_INLINE bool acceptor::make_room() {
  const auto oldest = strangers_.front().lock();
  if (clock::now() - oldest->came < time_to_prove) return false;
  strangers_.pop_front();
  oldest->turn_away();
  return true;
}

}  // namespace gangway::detail
