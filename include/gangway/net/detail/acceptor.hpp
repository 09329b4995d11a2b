#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <asio/steady_timer.hpp>
#include <sys/resource.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail {

/// A token that a connection holds until it authenticates or closes. The acceptor counts the live tokens.
struct unauthenticated_connection {
  std::function<void()> evict;  ///< Closes the connection.
  clock::time_point accepted_at = clock::now();
};

/// Accepts connections on any number of listening sockets, and limits how many are unauthenticated. At the limit it
/// leaves new ones in the kernel's backlog, and evicts the oldest only after a grace period, since a large job connects
/// all at once. Use it only on its `io_context`.
class acceptor {
 public:
  /// Receives each new connection, and must set the callback in its token.
  std::function<void(asio::ip::tcp::socket, std::shared_ptr<unauthenticated_connection>)> on_accept;
  /// Called once per stall, when accepting keeps failing and there is no unauthenticated connection to evict.
  std::function<void(std::error_code)> on_stalled;

  /// A quarter of the process's file descriptors, and at most 1,024.
  static std::size_t max_unauthenticated();

  void open(asio::ip::tcp::acceptor listener) { accept(listeners_.emplace_back(std::move(listener))); }

  void close();

 private:
  static constexpr duration handshake_grace = std::chrono::seconds{2};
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

  bool is_full();

  void remove_expired();

  bool evict_oldest();

  std::deque<listening_socket> listeners_;
  std::deque<std::weak_ptr<unauthenticated_connection>> unauthenticated_;  ///< Oldest first.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/acceptor.ipp>
#endif
