#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE control_connection::control_connection(asio::ip::tcp::socket socket, const secret& key)
    : socket_{std::move(socket)}, timer_{socket_.get_executor()}, prover_{key, "control"} {}

GANGWAY_INLINE void control_connection::answer(duration patience) {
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

GANGWAY_INLINE void control_connection::call(const std::vector<asio::ip::tcp::endpoint>& endpoints, duration patience) {
  close_after(patience);
  asio::async_connect(socket_, endpoints, step([this] {
                        tune();
                        asio::async_read(socket_, bytes(challenge_), step([this] { respond(); }));
                      }));
}

GANGWAY_INLINE void control_connection::send(message what) {
  if (hanging_up_) return;
  const std::string body = encode(std::move(what));
  queued_ += wire_writer{}.put(body).bytes();
  flush();
}

GANGWAY_INLINE void control_connection::close_connection() {
  if (!is_open_) return close({errc::revoked, "was hung up on"});
  if (std::exchange(hanging_up_, true)) return;
  close_after(std::chrono::seconds{2});
  flush();
}

GANGWAY_INLINE void control_connection::close(const error& cause) {
  hanging_up_ = true;
  is_open_ = false;
  std::error_code ignored;
  socket_.close(ignored);
  timer_.cancel();
  if (const auto notify = std::exchange(on_closed, nullptr)) notify(cause);
}

GANGWAY_INLINE void control_connection::tune() {
  close_on_exec(socket_.native_handle());
  std::error_code reported_by_next_read;
  socket_.set_option(asio::ip::tcp::no_delay{true}, reported_by_next_read);
}

GANGWAY_INLINE void control_connection::close_after(duration patience) {
  timer_.expires_after(patience);
  timer_.async_wait([self = shared_from_this()](std::error_code cancelled) {
    if (!cancelled && (!self->is_open_ || self->hanging_up_)) self->close({errc::timed_out, "does not answer"});
  });
}

GANGWAY_INLINE void control_connection::respond() {
  if (challenge_.hello != proof::greeting) return close({errc::protocol, "is not this version of Gangway"});
  response_ = prover_.respond(challenge_);
  write_then_read(response_, verdict_, [this] {
    if (!prover_.accepts(challenge_, response_, verdict_)) return close({errc::unauthorized, "holds another secret"});
    open();
  });
}

GANGWAY_INLINE void control_connection::open() {
  if (hanging_up_) return;
  is_open_ = true;
  timer_.cancel();
  flush();
  read();
  std::error_code reported_by_next_read;
  if (on_opened) on_opened(socket_.local_endpoint(reported_by_next_read).address());
}

GANGWAY_INLINE void control_connection::flush() {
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

GANGWAY_INLINE void control_connection::read() {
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

GANGWAY_INLINE std::vector<message> control_connection::take_whole_messages() {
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

GANGWAY_INLINE driver_address driver_address::parse(std::string_view text) {
  const auto given = parse_host_and_port(text);
  if (!given || !given->port) {
    fail(errc::invalid_argument, "a driver's address is HOST:PORT, but this is {}", excerpt(text));
  }
  return {given->host, *given->port};
}

}  // namespace gangway::detail::control
