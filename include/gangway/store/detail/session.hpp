#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <gangway/core/deadline.hpp>
#include <gangway/net/detail/acceptor.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/store/detail/service.hpp>

namespace gangway::detail {

/// The server's end of one connection to the store. It lives as long as it has a read or a write under way.
class store_session : public std::enable_shared_from_this<store_session> {
 public:
  /// With no `prover`, the client has nothing to prove.
  store_session(asio::ip::tcp::socket socket, store_service& service, const std::optional<proof::prover>& prover)
      : socket_{std::move(socket)}, service_{service}, prover_{prover} {}
  store_session(const store_session&) = delete;
  store_session& operator=(const store_session&) = delete;
  ~store_session() { service_.part_with(client_); }

  void start(std::shared_ptr<unauthenticated_connection> newcomer) {
    stranger_ = std::move(newcomer);
    stranger_->turn_away = [this] { close(); };
    std::error_code ignored;
    socket_.set_option(asio::ip::tcp::no_delay{true}, ignored);
    client_.reply = [this](std::string_view bytes) { send(bytes); };
    greeting_timer_.async_wait([weak = weak_from_this()](std::error_code) {
      if (const auto self = weak.lock(); self && !self->client_.validated) self->close();
    });
    if (prover_) send(wire_writer{}.put(challenge_).bytes());
    read();
  }

 private:
  static constexpr std::chrono::seconds time_to_greet{30};

  void read() {
    socket_.async_read_some(asio::buffer(block_), [self = shared_from_this()](std::error_code ended, std::size_t size) {
      if (ended) return self->close();
      self->input_.append(self->block_.data(), size);
      if (self->digest()) self->read();
    });
  }

  /// False once the connection is to end.
  bool digest() {
    if (!proved_) {
      if (input_.size() < sizeof(proof::response)) return true;
      const auto response = wire_reader{input_}.take<proof::response>();
      input_.erase(0, sizeof response);
      proved_ = prover_->accepts(challenge_, response);
      send(wire_writer{}.put(proved_ ? prover_->admit(challenge_, response) : proof::verdict{}).bytes());
      if (!proved_) return false;
    }
    try {
      input_.erase(0, service_.serve(client_, input_));
      if (client_.validated) stranger_.reset();
      return true;
    } catch (const error&) {
      if (client_.unsent > store_protocol::most_unsent_bytes) close();  // The write under way may never end.
      return false;
    }
  }

  void send(std::string_view bytes) {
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

  void close() {
    std::error_code ignored;
    socket_.close(ignored);
  }

  asio::ip::tcp::socket socket_;
  store_service& service_;
  const std::optional<proof::prover>& prover_;
  store_service::client client_;
  std::shared_ptr<unauthenticated_connection> stranger_;
  asio::steady_timer greeting_timer_{socket_.get_executor(), time_to_greet};
  proof::challenge challenge_ = proof::make_challenge();
  bool proved_ = !prover_;
  std::array<char, 4096> block_{};
  std::string input_, writing_, queued_;
};

}  // namespace gangway::detail
