#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <asio/connect.hpp>
#include <asio/read.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/protocol/codec.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail::control {

inline constexpr std::size_t max_message_size = std::size_t{1} << 30;

/// A connection that carries control messages, once both ends have proved the secret. Use it only on its executor.
class control_connection : public std::enable_shared_from_this<control_connection> {
 public:
  /// Gets this end's address, once both have proved the secret.
  std::function<void(const asio::ip::address&)> on_opened;
  /// Gets all the messages that arrived together.
  std::function<void(std::vector<message>)> on_messages;
  /// Gets those that arrive after `close_connection`, if it is set.
  std::function<void(std::vector<message>)> on_messages_after_close;
  /// Called once, whoever closed it. The text continues a sentence about the other end.
  std::function<void(const error&)> on_closed;

  control_connection(asio::ip::tcp::socket socket, const secret& key);

  /// Begins as the listener.
  void answer(duration patience);

  /// Begins as the caller.
  void call(const std::vector<asio::ip::tcp::endpoint>& endpoints, duration patience);

  void send(message what);

  /// Sends what is queued and waits for the other end to close, so that no reset overtakes the last message.
  void close_connection();

  /// Whether the call failed because nothing listens there.
  bool was_refused() const { return was_refused_; }

  void close(const error& cause);

 private:
  template <class T>
  static asio::mutable_buffer bytes(T& value) {
    return asio::buffer(&value, sizeof value);
  }

  /// A completion handler that keeps this channel alive, and closes it on any failure.
  struct handler {
    std::shared_ptr<control_connection> self;
    std::function<void()> next;

    template <class Result>
    void operator()(std::error_code problem, const Result& /*result*/) const {
      if (!problem) return next();
      self->was_refused_ = problem == asio::error::connection_refused;
      self->close({errc::peer_lost,
                   problem == asio::error::eof ? "closed the connection" : "cannot be reached: " + problem.message()});
    }
  };
  handler step(std::function<void()> next) { return {shared_from_this(), std::move(next)}; }

  template <class Out, class In>
  void write_then_read(Out& out, In& in, std::function<void()> next) {
    asio::async_write(socket_, bytes(out),
                      step([this, &in, next = std::move(next)] { asio::async_read(socket_, bytes(in), step(next)); }));
  }

  void tune();

  void close_after(duration patience);

  void respond();

  void open();

  void flush();

  void read();

  std::vector<message> take_whole_messages();

  asio::ip::tcp::socket socket_;
  asio::steady_timer timer_;
  proof::prover prover_;
  proof::challenge challenge_;
  proof::response response_;
  proof::verdict verdict_;
  bool is_open_ = false;
  bool hanging_up_ = false;
  bool was_refused_ = false;
  std::string queued_, in_flight_, received_;
};

/// A driver's address is `host:port`, with an IPv6 host in brackets.
struct driver_address {
  std::string host;
  std::uint16_t port = 0;

  static driver_address parse(std::string_view text);
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/control_connection.ipp>
#endif
