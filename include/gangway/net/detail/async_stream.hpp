#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>  // Asio 1.22 uses std::exchange without including it
#include <vector>

#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/channel.hpp>
#include <gangway/net/detail/stranger_list.hpp>

namespace gangway::detail {

/// A `channel` over a TCP socket on Asio. A derived class gives the bytes a meaning. It lives as long as it has an
/// operation pending, and so until it is closed. Use it only on its executor.
class async_stream : public std::enable_shared_from_this<async_stream> {
 public:
  /// Called with the local address, once the channel is open.
  std::function<void(const asio::ip::address&)> on_opened;
  /// Called once, whichever end closed the connection. The error names the peer.
  std::function<void(const error&)> on_closed;

  /// Without credentials there is no handshake, and only `accept` may be used.
  async_stream(asio::ip::tcp::socket socket, std::optional<credentials> common);
  async_stream(const async_stream&) = delete;
  async_stream& operator=(const async_stream&) = delete;
  virtual ~async_stream() = default;

  /// Starts the server's side, on an accepted socket. It closes if the client is not trusted within `timeout`.
  void accept(std::shared_ptr<unauthenticated_connection> token, duration timeout);

  /// Sends what is queued and waits for the peer to close, so that no TCP reset overtakes the last bytes.
  void close_gracefully();

  /// Closes at once, and passes `cause` to `on_closed`.
  void close(const error& cause);

  /// Whether connecting failed because nothing listens at the address.
  bool was_refused() const { return was_refused_; }

 protected:
  /// Starts to connect to the first endpoint that answers, and then the handshake. `peer` is for error messages.
  void connect_to(std::string peer, std::vector<asio::ip::tcp::endpoint> endpoints, duration timeout);

  /// Bytes are queued until the channel is open, and while a write is pending.
  void send_bytes(std::string_view head, std::string_view body = {});
  std::size_t queued_bytes() const { return queued_.size(); }

  /// Ends the time limit of `accept`, and protects the connection from eviction. A handshake does this by itself.
  void trust();

  bool is_closing() const { return is_closing_; }
  const std::string& peer() const { return peer_; }

 private:
  /// The completion handler of every socket operation: one type, so that Asio instantiates each operation once.
  struct completion {
    std::shared_ptr<async_stream> self;  ///< Keeps the stream alive.
    int attempt;
    void (async_stream::*next)(std::error_code, std::size_t);

    void operator()(std::error_code problem, std::size_t count) const;
    void operator()(std::error_code problem, const asio::ip::tcp::endpoint& /*to*/) const { (*this)(problem, 0); }
  };

  /// `input` holds all that has arrived and was not removed by an earlier call.
  virtual void on_input(std::string& input) = 0;

  /// The queue has become empty.
  virtual void on_dequeued() {}

  completion then(decltype(completion::next) next) { return {shared_from_this(), attempt_, next}; }

  void start_connect();
  void on_connected(std::error_code problem, std::size_t /*unused*/);
  void start_channel(std::optional<handshake> opening);
  void close_after(duration timeout);
  void flush();
  void on_written(std::error_code problem, std::size_t count);
  void read();
  void on_read(std::error_code problem, std::size_t count);
  void open_if_ready();
  void on_channel_error(const error& cause);
  void on_socket_error(std::error_code problem);

  asio::ip::tcp::socket socket_;
  asio::steady_timer timer_;
  std::optional<credentials> common_;
  std::optional<channel> channel_;
  std::shared_ptr<unauthenticated_connection> token_;
  std::vector<asio::ip::tcp::endpoint> endpoints_;  ///< Empty for an accepted connection.
  std::string peer_ = "a client";
  int attempt_ = 0;
  bool is_open_ = false;
  bool is_trusted_ = false;
  bool is_closing_ = false;
  bool was_refused_ = false;
  std::string queued_, in_flight_, block_, received_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/async_stream.ipp>
#endif
