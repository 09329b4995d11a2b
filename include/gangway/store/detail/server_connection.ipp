#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/server_connection.hpp>

namespace gangway::detail {

GANGWAY_INLINE store_server_connection::store_server_connection(asio::ip::tcp::socket socket,
                                                                store_request_handler& handler,
                                                                const std::optional<auth::authenticator>& authenticator)
    : socket_{std::move(socket)}, handler_{handler}, authenticator_{authenticator} {}

GANGWAY_INLINE void store_server_connection::start(std::shared_ptr<unauthenticated_connection> token) {
  unauthenticated_ = std::move(token);
  unauthenticated_->evict = [this] { close(); };
  std::error_code ignored;
  socket_.set_option(asio::ip::tcp::no_delay{true}, ignored);
  client_.reply = [this](std::string_view bytes) { send(bytes); };
  handshake_timer_.async_wait([weak = weak_from_this()](std::error_code) {
    if (const auto self = weak.lock(); self && !self->client_.validated) self->close();
  });
  if (authenticator_) send(wire_writer{}.put(challenge_).bytes());
  read();
}

GANGWAY_INLINE void store_server_connection::read() {
  socket_.async_read_some(asio::buffer(block_), [self = shared_from_this()](std::error_code ended, std::size_t size) {
    if (ended) return self->close();
    self->input_.append(self->block_.data(), size);
    if (self->process_input()) self->read();
  });
}

GANGWAY_INLINE bool store_server_connection::process_input() {
  if (!authenticated_) {
    if (input_.size() < sizeof(auth::response)) return true;
    const auto response = wire_reader{input_}.take<auth::response>();
    input_.erase(0, sizeof response);
    authenticated_ = authenticator_->accepts(challenge_, response);
    send(wire_writer{}.put(authenticated_ ? authenticator_->admit(challenge_, response) : auth::verdict{}).bytes());
    if (!authenticated_) return false;
  }
  try {
    input_.erase(0, handler_.serve(client_, input_));
    if (client_.validated) unauthenticated_.reset();
    return true;
  } catch (const error&) {
    if (client_.unsent > store_protocol::max_unsent_bytes) close();  // The pending write may never complete.
    return false;
  }
}

GANGWAY_INLINE void store_server_connection::send(std::string_view bytes) {
  queued_ += bytes;
  client_.unsent = queued_.size();
  if (!writing_.empty() || queued_.empty()) return;
  writing_.swap(queued_);
  client_.unsent = 0;
  asio::async_write(socket_, asio::buffer(writing_), [self = shared_from_this()](std::error_code failed, auto) {
    self->writing_.clear();
    failed ? self->close() : self->send({});
  });
}

GANGWAY_INLINE void store_server_connection::close() {
  std::error_code ignored;
  socket_.close(ignored);
}

}  // namespace gangway::detail
