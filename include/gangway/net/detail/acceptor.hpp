#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <asio/steady_timer.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/stranger_list.hpp>

namespace gangway::detail {

/// Accepts connections on any number of listening sockets, and keeps those that are unauthenticated within the limit
/// of a `stranger_list`. Use it only on its `io_context`.
class acceptor {
 public:
  /// Receives each new connection, and must set the callback in its token.
  std::function<void(asio::ip::tcp::socket, std::shared_ptr<unauthenticated_connection>)> on_accept;
  /// Called once per stall, when accepting keeps failing and there is no unauthenticated connection to evict.
  std::function<void(std::error_code)> on_stalled;

  void open(asio::ip::tcp::acceptor listener) { accept(listeners_.emplace_back(std::move(listener))); }

  void close();

 private:
  static constexpr duration stall_report_delay = std::chrono::seconds{1};

  struct listening_socket {
    explicit listening_socket(asio::ip::tcp::acceptor socket) : acceptor{std::move(socket)} {}

    asio::ip::tcp::acceptor acceptor;
    asio::steady_timer retry_timer{acceptor.get_executor()};
    std::optional<deadline> report_stall_at;
  };

  void accept(listening_socket& listener);

  void accept_later(listening_socket& listener);

  /// The usual error is EMFILE, which the kernel reports even if no connection is pending.
  void on_accept_error(listening_socket& listener, std::error_code problem);

  static bool has_pending(listening_socket& listener) {
    return wait_for_any({listener.acceptor.native_handle()}, duration::zero());
  }

  std::deque<listening_socket> listeners_;
  stranger_list strangers_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/acceptor.ipp>
#endif
