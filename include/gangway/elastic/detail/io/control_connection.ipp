#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include <asio/connect.hpp>
#include <asio/read.hpp>
#include <asio/write.hpp>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/protocol/message_codec.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE control_connection::control_connection(asio::ip::tcp::socket socket, const secret& key)
    : socket_{std::move(socket)}, timer_{socket_.get_executor()}, authenticator_{key, "control"} {}

GANGWAY_INLINE void control_connection::accept(duration timeout) {
  close_after(timeout);
  set_socket_options();
  challenge_ = auth::make_challenge();
  write_then_read(buffer_of(challenge_), buffer_of(response_), [this] {
    const bool is_authentic = authenticator_.accepts(challenge_, response_);
    if (is_authentic) verdict_ = authenticator_.admit(challenge_, response_);
    auto finish = then([this, is_authentic] { is_authentic ? on_authenticated() : on_secret_mismatch(); });
    asio::async_write(socket_, buffer_of(verdict_), std::move(finish));
  });
}

GANGWAY_INLINE void control_connection::connect(const std::string& address, deadline until) {
  const auto driver = driver_address::parse(address);
  const auto endpoints = resolve(driver.host, driver.port, until);
  connect(address, endpoints, until.remaining());
}

GANGWAY_INLINE void control_connection::connect(const std::string& address,
                                                const std::vector<asio::ip::tcp::endpoint>& endpoints,
                                                duration timeout) {
  peer_ = "the driver at " + address;
  close_after(timeout);
  auto read_challenge = then([this] {
    set_socket_options();
    asio::async_read(socket_, buffer_of(challenge_), then([this] { answer_challenge(); }));
  });
  asio::async_connect(socket_, endpoints, std::move(read_challenge));
}

GANGWAY_INLINE void control_connection::send(const message& what) {
  if (is_closing_) return;
  const std::string body = encode(what);
  queued_.append(wire_writer{}.put(std::uint64_t{body.size()}).bytes()).append(body);
  flush();
}

GANGWAY_INLINE void control_connection::close_gracefully() {
  if (!is_open_) return close({errc::revoked, fmt::format("the connection to {} was cancelled", peer_)});
  if (std::exchange(is_closing_, true)) return;
  close_after(std::chrono::seconds{2});
  flush();
}

GANGWAY_INLINE void control_connection::close(const error& cause) {
  is_closing_ = true;
  is_open_ = false;
  std::error_code ignored;
  socket_.close(ignored);
  timer_.cancel();
  if (const auto notify = std::exchange(on_closed, nullptr)) notify(cause);
}

GANGWAY_INLINE void control_connection::write_then_read(asio::mutable_buffer out, asio::mutable_buffer in,
                                                        std::function<void()> next) {
  auto start_reading = then([this, in, next = std::move(next)] { asio::async_read(socket_, in, then(next)); });
  asio::async_write(socket_, out, std::move(start_reading));
}

GANGWAY_INLINE void control_connection::set_socket_options() {
  close_on_exec(socket_.native_handle());
  std::error_code reported_by_next_read;
  socket_.set_option(asio::ip::tcp::no_delay{true}, reported_by_next_read);
}

GANGWAY_INLINE void control_connection::close_after(duration timeout) {
  timer_.expires_after(timeout);
  timer_.async_wait([self = shared_from_this()](std::error_code cancelled) {
    if (cancelled || (self->is_open_ && !self->is_closing_)) return;
    self->close({errc::timed_out, fmt::format("timed out waiting for {} to answer", self->peer_)});
  });
}

GANGWAY_INLINE void control_connection::answer_challenge() {
  if (challenge_.hello != auth::greeting) {
    return close({errc::protocol, fmt::format("handshake failed with {}: it is not this version of Gangway", peer_)});
  }
  response_ = authenticator_.respond(challenge_);
  write_then_read(buffer_of(response_), buffer_of(verdict_), [this] {
    authenticator_.accepts(challenge_, response_, verdict_) ? on_authenticated() : on_secret_mismatch();
  });
}

GANGWAY_INLINE void control_connection::on_authenticated() {
  if (is_closing_) return;
  is_open_ = true;
  timer_.cancel();
  flush();
  read();
  std::error_code reported_by_next_read;
  if (on_opened) on_opened(socket_.local_endpoint(reported_by_next_read).address());
}

GANGWAY_INLINE void control_connection::on_secret_mismatch() {
  close({errc::unauthorized,
         fmt::format("authentication failed with {}: secret mismatch (check GANGWAY_SECRET_FILE)", peer_)});
}

GANGWAY_INLINE void control_connection::on_socket_error(std::error_code problem) {
  was_refused_ = problem == asio::error::connection_refused;
  close({errc::peer_lost, problem == asio::error::eof ? fmt::format("{} closed the connection", peer_)
                                                      : fmt::format("cannot reach {}: {}", peer_, problem.message())});
}

GANGWAY_INLINE void control_connection::flush() {
  if (!is_open_ || !in_flight_.empty()) return;
  if (queued_.empty()) {
    std::error_code ignored;
    if (is_closing_) socket_.shutdown(asio::socket_base::shutdown_send, ignored);
    return;
  }
  in_flight_ = std::exchange(queued_, {});
  auto write_more = then([this] {
    in_flight_.clear();
    flush();
  });
  // If the write fails, the read reports it, after it has delivered the peer's last messages.
  write_more.closes_on_error = false;
  asio::async_write(socket_, asio::mutable_buffer{in_flight_.data(), in_flight_.size()}, std::move(write_more));
}

GANGWAY_INLINE void control_connection::read() {
  auto deliver = then([this] {
    std::vector<message> messages;
    try {
      messages = take_complete_messages();
    } catch (const error& malformed) {
      return close({errc::protocol, fmt::format("protocol error from {}: {}", peer_, malformed.what())});
    }
    const auto& handler = is_closing_ ? on_messages_after_close : on_messages;
    if (!messages.empty() && handler) handler(std::move(messages));
    read();
  });
  asio::async_read(socket_, asio::dynamic_buffer(received_), asio::transfer_at_least(1), std::move(deliver));
}

GANGWAY_INLINE std::vector<message> control_connection::take_complete_messages() {
  std::vector<message> messages;
  std::string_view rest = received_;
  constexpr std::size_t header = sizeof(std::uint64_t);
  while (rest.size() >= header) {
    const auto length = wire_reader{rest}.take<std::uint64_t>();
    if (length > max_message_size) {
      fail(errc::protocol, "a message declares {} bytes, and the limit is {}", length, max_message_size);
    }
    if (rest.size() < header + length) break;
    messages.push_back(decode(rest.substr(header, length)));
    rest.remove_prefix(header + length);
  }
  received_.erase(0, received_.size() - rest.size());
  return messages;
}

}  // namespace gangway::detail::control
