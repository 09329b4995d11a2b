#pragma once

#include <asio/connect.hpp>
#include <asio/write.hpp>
#include <fmt/format.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/async_stream.hpp>

namespace gangway::detail {

GANGWAY_INLINE void async_stream::completion::operator()(std::error_code problem, std::size_t count) const {
  if (attempt == self->attempt_) ((*self).*next)(problem, count);
}

GANGWAY_INLINE async_stream::async_stream(asio::ip::tcp::socket socket, std::optional<credentials> common)
    : socket_{std::move(socket)}, timer_{socket_.get_executor()}, common_{std::move(common)}, block_(4096, '\0') {}

GANGWAY_INLINE void async_stream::accept(std::shared_ptr<unauthenticated_connection> token, duration timeout) {
  token_ = std::move(token);
  token_->evict = [this] { close({errc::revoked, "too many connections have not authenticated"}); };
  close_after(timeout);
  start_channel(common_ ? std::optional{handshake::as_server(*common_, socket_.native_handle())} : std::nullopt);
}

GANGWAY_INLINE void async_stream::close_gracefully() {
  if (!is_open_) return close({errc::revoked, fmt::format("the connection to {} was cancelled", peer_)});
  if (std::exchange(is_closing_, true)) return;
  close_after(std::chrono::seconds{2});
  flush();
}

GANGWAY_INLINE void async_stream::close(const error& cause) {
  is_closing_ = true;
  is_open_ = false;
  ++attempt_;
  token_.reset();
  std::error_code ignored;
  socket_.close(ignored);
  timer_.cancel();
  if (const auto notify = std::exchange(on_closed, nullptr)) notify(cause);
}

GANGWAY_INLINE void async_stream::connect_to(std::string peer, std::vector<asio::ip::tcp::endpoint> endpoints,
                                             duration timeout) {
  peer_ = std::move(peer);
  endpoints_ = std::move(endpoints);
  close_after(timeout);
  start_connect();
}

GANGWAY_INLINE void async_stream::send_bytes(std::string_view head, std::string_view body) {
  if (is_closing_) return;
  queued_.append(head).append(body);
  if (is_open_) flush();
}

GANGWAY_INLINE void async_stream::trust() {
  if (is_closing_ || std::exchange(is_trusted_, true)) return;
  token_.reset();
  timer_.cancel();
}

GANGWAY_INLINE void async_stream::start_connect() {
  ++attempt_;
  channel_.reset();
  asio::async_connect(socket_, endpoints_, then(&async_stream::on_connected));
}

GANGWAY_INLINE void async_stream::on_connected(std::error_code problem, std::size_t /*unused*/) {
  if (!problem && reset_if_self_connected(socket_)) problem = asio::error::connection_refused;
  if (problem) return on_socket_error(problem);
  close_on_exec(socket_.native_handle());
  in_flight_.clear();
  start_channel(handshake::as_client(*common_, socket_.native_handle()));
}

GANGWAY_INLINE void async_stream::start_channel(std::optional<handshake> opening) {
  std::error_code reported_by_next_read;
  socket_.set_option(asio::ip::tcp::no_delay{true}, reported_by_next_read);
  channel_.emplace(std::move(opening));
  flush();
  read();
  open_if_ready();
}

GANGWAY_INLINE void async_stream::close_after(duration timeout) {
  timer_.expires_after(timeout);
  timer_.async_wait([self = shared_from_this()](std::error_code cancelled) {
    if (cancelled || (self->is_trusted_ && !self->is_closing_)) return;
    self->close({errc::timed_out, fmt::format("timed out waiting for {} to answer", self->peer_)});
  });
}

GANGWAY_INLINE void async_stream::flush() {
  if (!in_flight_.empty() || !socket_.is_open()) return;
  if (is_open_ && !queued_.empty()) {
    std::string plain = std::exchange(queued_, {});
    if (channel_->is_encrypted() || !channel_->output().empty()) {
      channel_->write(bytes_of(plain));
    } else {
      channel_->output() = std::move(plain);
    }
    on_dequeued();
  }
  in_flight_ = std::exchange(channel_->output(), {});
  if (!in_flight_.empty()) {
    asio::async_write(socket_, asio::buffer(in_flight_), then(&async_stream::on_written));
  } else if (is_closing_) {
    std::error_code ignored;
    socket_.shutdown(asio::socket_base::shutdown_send, ignored);
  }
}

// If the write has failed, the read reports it, after it has delivered the peer's last bytes.
GANGWAY_INLINE void async_stream::on_written(std::error_code /*problem*/, std::size_t /*count*/) {
  in_flight_ = std::string{};
  flush();
}

GANGWAY_INLINE void async_stream::read() {
  socket_.async_read_some(asio::buffer(block_), then(&async_stream::on_read));
}

GANGWAY_INLINE void async_stream::on_read(std::error_code problem, std::size_t count) {
  if (problem) return on_socket_error(problem);
  try {
    channel_->read({block_.data(), count}, received_);
  } catch (const error& cause) {
    return on_channel_error(cause);
  }
  if (token_ && common_) token_->is_introduced = channel_->opening().is_introduced();
  if (count == block_.size() && is_trusted_) block_.resize(64 << 10);
  open_if_ready();
  if (!channel_->output().empty()) flush();
  if (is_open_ && !received_.empty()) on_input(received_);
  if (socket_.is_open()) read();
}

GANGWAY_INLINE void async_stream::open_if_ready() {
  if (is_open_ || !channel_->is_open()) return;
  is_open_ = true;
  if (common_) trust();
  flush();
  std::error_code reported_by_next_read;
  if (on_opened) on_opened(socket_.local_endpoint(reported_by_next_read).address());
}

GANGWAY_INLINE void async_stream::on_channel_error(const error& cause) {
  // The verdict tells the client why. The challenge has arrived, so the verdict cannot overtake it.
  if (cause.code() == errc::unauthorized) send_all(socket_.native_handle(), channel_->output(), duration::zero());
  close(connection_error(cause, peer_));
}

GANGWAY_INLINE void async_stream::on_socket_error(std::error_code problem) {
  const bool was_evicted = !endpoints_.empty() && channel_ && channel_->opening().is_worth_retrying();
  if (was_evicted && attempt_ < handshake::max_attempts) return start_connect();
  was_refused_ = problem == asio::error::connection_refused;
  close({errc::peer_lost, problem == asio::error::eof ? fmt::format("{} closed the connection", peer_)
                                                      : fmt::format("cannot reach {}: {}", peer_, problem.message())});
}

}  // namespace gangway::detail
