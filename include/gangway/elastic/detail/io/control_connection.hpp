#pragma once

#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/driver_address.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/handshake.hpp>

namespace gangway::detail::control {

/// A TCP connection that authenticates both ends with the job's secret, and then carries control messages, each behind
/// a 64-bit length. Use it only on its executor.
class control_connection : public std::enable_shared_from_this<control_connection> {
 public:
  /// Called with the local address, once the handshake has succeeded.
  std::function<void(const asio::ip::address&)> on_opened;
  /// Called with all the messages that arrived together.
  std::function<void(std::vector<message>)> on_messages;
  /// If set, called with the messages that arrive after `close_gracefully`.
  std::function<void(std::vector<message>)> on_messages_after_close;
  /// Called once, whichever end closed the connection. The error names the peer.
  std::function<void(const error&)> on_closed;

  control_connection(asio::ip::tcp::socket socket, const secret& key);

  /// Starts the driver's side of the handshake, on an accepted socket.
  void accept(duration timeout);

  /// Resolves a driver's `host:port`, which blocks and may throw. Then starts to connect, and the handshake.
  void connect(const std::string& address, deadline until);

  /// The same with the address resolved already. `address` is for error messages.
  void connect(const std::string& address, const std::vector<asio::ip::tcp::endpoint>& endpoints, duration timeout);

  /// Messages are queued until the handshake has succeeded.
  void send(const message& what);

  /// Sends what is queued and waits for the peer to close, so that no TCP reset overtakes the last message.
  void close_gracefully();

  /// Closes at once, and passes `cause` to `on_closed`.
  void close(const error& cause);

  /// Whether connecting failed because nothing listens at the address.
  bool was_refused() const { return was_refused_; }

 private:
  /// The completion handler of every socket operation: one type, so that Asio instantiates each operation once.
  struct completion {
    std::shared_ptr<control_connection> self;  ///< Keeps the connection alive.
    std::function<void()> next;
    bool closes_on_error = true;

    template <class Result>
    void operator()(std::error_code problem, const Result& /*result*/) const {
      if (problem && closes_on_error) return self->on_socket_error(problem);
      next();
    }
  };

  completion then(std::function<void()> next) { return {shared_from_this(), std::move(next)}; }

  template <class T>
  static asio::mutable_buffer buffer_of(T& value) {
    return {&value, sizeof value};
  }

  void write_then_read(asio::mutable_buffer out, asio::mutable_buffer in, std::function<void()> next);
  void set_socket_options();
  void close_after(duration timeout);
  void answer_challenge();
  void on_authenticated();
  void on_secret_mismatch();
  void on_socket_error(std::error_code problem);
  void flush();
  void read();
  std::vector<message> take_complete_messages();

  asio::ip::tcp::socket socket_;
  asio::steady_timer timer_;
  std::string peer_ = "a client";  ///< For error messages.
  auth::authenticator authenticator_;
  auth::challenge challenge_;
  auth::response response_;
  auth::verdict verdict_;
  bool is_open_ = false;
  bool is_closing_ = false;
  bool was_refused_ = false;
  std::string queued_, in_flight_, received_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/control_connection.ipp>
#endif
