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

  control_connection(asio::ip::tcp::socket socket, const secret& key)
      : socket_{std::move(socket)}, timer_{socket_.get_executor()}, prover_{key, "control"} {}

  /// Begins as the listener.
  void answer(duration patience) {
    close_after(patience);
    tune();
    challenge_ = proof::make_challenge();
    write_then_read(challenge_, response_, [this] {
      const bool is_known = prover_.accepts(challenge_, response_);
      if (is_known) verdict_ = prover_.admit(challenge_, response_);
      asio::async_write(socket_, bytes(verdict_), step([this, is_known] {
                          if (!is_known) return close({errc::unauthorized, "holds another secret"});
                          open();
                        }));
    });
  }

  /// Begins as the caller.
  void call(const std::vector<asio::ip::tcp::endpoint>& endpoints, duration patience) {
    close_after(patience);
    asio::async_connect(socket_, endpoints, step([this] {
                          tune();
                          asio::async_read(socket_, bytes(challenge_), step([this] { respond(); }));
                        }));
  }

  void send(message what) {
    if (hanging_up_) return;
    const std::string body = encode(std::move(what));
    queued_ += wire_writer{}.put(body).bytes();
    flush();
  }

  /// Sends what is queued and waits for the other end to close, so that no reset overtakes the last message.
  void close_connection() {
    if (!is_open_) return close({errc::revoked, "was hung up on"});
    if (std::exchange(hanging_up_, true)) return;
    close_after(std::chrono::seconds{2});
    flush();
  }

  /// Whether the call failed because nothing listens there.
  bool was_refused() const { return was_refused_; }

  void close(const error& cause) {
    hanging_up_ = true;
    is_open_ = false;
    std::error_code ignored;
    socket_.close(ignored);
    timer_.cancel();
    if (const auto notify = std::exchange(on_closed, nullptr)) notify(cause);
  }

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

  void tune() {
    close_on_exec(socket_.native_handle());
    std::error_code reported_by_next_read;
    socket_.set_option(asio::ip::tcp::no_delay{true}, reported_by_next_read);
  }

  void close_after(duration patience) {
    timer_.expires_after(patience);
    timer_.async_wait([self = shared_from_this()](std::error_code cancelled) {
      if (!cancelled && (!self->is_open_ || self->hanging_up_)) self->close({errc::timed_out, "does not answer"});
    });
  }

  void respond() {
    if (challenge_.hello != proof::greeting) return close({errc::protocol, "is not this version of Gangway"});
    response_ = prover_.respond(challenge_);
    write_then_read(response_, verdict_, [this] {
      if (!prover_.accepts(challenge_, response_, verdict_)) return close({errc::unauthorized, "holds another secret"});
      open();
    });
  }

  void open() {
    if (hanging_up_) return;
    is_open_ = true;
    timer_.cancel();
    flush();
    read();
    std::error_code reported_by_next_read;
    if (on_opened) on_opened(socket_.local_endpoint(reported_by_next_read).address());
  }

  void flush() {
    if (!is_open_ || !in_flight_.empty()) return;
    if (queued_.empty()) {
      std::error_code ignored;
      if (hanging_up_) socket_.shutdown(asio::socket_base::shutdown_send, ignored);
      return;
    }
    in_flight_ = std::exchange(queued_, {});
    // A failed write is left for the reader to report, after whatever the other end said last.
    asio::async_write(socket_, asio::buffer(in_flight_), [self = shared_from_this()](std::error_code, std::size_t) {
      self->in_flight_.clear();
      self->flush();
    });
  }

  void read() {
    asio::async_read(socket_, asio::dynamic_buffer(received_), asio::transfer_at_least(1), step([this] {
                       std::vector<message> messages;
                       try {
                         messages = take_whole_messages();
                       } catch (const error& garbled) {
                         return close({errc::protocol, fmt::format("sent nonsense: {}", garbled.what())});
                       }
                       const auto& listener = hanging_up_ ? on_messages_after_close : on_messages;
                       if (!messages.empty() && listener) listener(std::move(messages));
                       read();
                     }));
  }

  std::vector<message> take_whole_messages() {
    std::vector<message> messages;
    std::string_view rest = received_;
    constexpr std::size_t header = sizeof(std::uint64_t);
    while (rest.size() >= header) {
      const auto length = wire_reader{rest}.take<std::uint64_t>();
      if (length > max_message_size) fail(errc::protocol, "a message of {} bytes", length);
      if (rest.size() < header + length) break;
      messages.push_back(decode(rest.substr(header, length)));
      rest.remove_prefix(header + length);
    }
    received_.erase(0, received_.size() - rest.size());
    return messages;
  }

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

  static driver_address parse(std::string_view text) {
    const auto given = parse_host_and_port(text);
    if (!given || !given->port) {
      fail(errc::invalid_argument, "a driver's address is HOST:PORT, but this is {}", excerpt(text));
    }
    return {given->host, *given->port};
  }
};

}  // namespace gangway::detail::control
