#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <asio/steady_timer.hpp>
#include <sys/resource.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail {

/// A connection that has yet to prove the secret. It holds this until it has, or has ended.
struct unauthenticated_connection {
  std::function<void()> turn_away;
  clock::time_point came = clock::now();
};

/// Accepts connections at any number of listeners, and bounds how many strangers there are among them. When it is full
/// it leaves callers in the kernel's queue, and turns away only a stranger that has had its time: a large job connects
/// all at once. Use it only on its context.
class acceptor {
 public:
  /// Takes a new connection, and sets how it is turned away.
  std::function<void(asio::ip::tcp::socket, std::shared_ptr<unauthenticated_connection>)> on_caller;
  /// Is told, once each time, that callers are kept waiting for a lack that no stranger is the cause of.
  std::function<void(std::error_code)> on_stalled;

  /// Strangers leave most of the process's descriptors to others.
  static std::size_t most_strangers() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    return std::clamp<rlim_t>(limit.rlim_cur / 4, 1, 1024);
  }

  void open(asio::ip::tcp::acceptor listener) { accept(doors_.emplace_back(std::move(listener))); }

  void shut() {
    for (door& each : doors_) {
      each.acceptor.close();
      each.pause.cancel();
    }
  }

 private:
  static constexpr duration time_to_prove = std::chrono::seconds{2};
  static constexpr duration tolerable_stall = std::chrono::seconds{1};

  struct door {
    explicit door(asio::ip::tcp::acceptor listener) : acceptor{std::move(listener)} {}

    asio::ip::tcp::acceptor acceptor;
    asio::steady_timer pause{acceptor.get_executor()};
    std::optional<deadline> complain_at;
  };

  void accept(door& at) {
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

  void accept_later(door& at) {
    at.pause.expires_after(std::chrono::milliseconds{20});
    at.pause.async_wait([this, &at](std::error_code /*cancelled*/) {
      if (at.acceptor.is_open()) accept(at);
    });
  }

  /// Out of descriptors, most likely, which the kernel says whether or not anybody is calling.
  void endure(door& at, std::error_code problem) {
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

  static bool has_caller(door& at) { return wait_for_any({at.acceptor.native_handle()}, duration::zero()); }

  bool is_full() {
    const std::size_t most = most_strangers();
    if (strangers_.size() >= most || (!strangers_.empty() && strangers_.front().expired())) forget_the_known();
    return strangers_.size() >= most;
  }

  void forget_the_known() {
    std::erase_if(strangers_, std::mem_fn(&std::weak_ptr<unauthenticated_connection>::expired));
  }

  bool make_room() {
    const auto oldest = strangers_.front().lock();
    if (clock::now() - oldest->came < time_to_prove) return false;
    strangers_.pop_front();
    oldest->turn_away();
    return true;
  }

  std::deque<door> doors_;
  std::deque<std::weak_ptr<unauthenticated_connection>> strangers_;  ///< Oldest first.
};

}  // namespace gangway::detail
