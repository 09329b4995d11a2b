#pragma once

#include <memory>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/store/detail/connection.hpp>
#include <gangway/store/detail/protocol.hpp>
#include <gangway/store/detail/table.hpp>
#include <gangway/store/no_secret.hpp>
#include <gangway/store/store.hpp>

namespace gangway::store {

/// A client of `store::tcp_server`, or of PyTorch's `TCPStore`.
class tcp {
 public:
  /// Connects by `until`, waiting for a server that has not started yet. After that, a server that takes longer than
  /// `request_timeout` over a request counts as lost.
  tcp(const std::string& host, std::uint16_t port, secret key, deadline until,
      duration request_timeout = std::chrono::seconds{30})
      : tcp{std::make_unique<detail::store_connection>(host, port, until), std::move(key), until, request_timeout} {}

  /// For a server that asks for no proof. Keys are those that PyTorch's clients see.
  tcp(no_secret_t /*plain*/, const std::string& host, std::uint16_t port, deadline until,
      duration request_timeout = std::chrono::seconds{30})
      : server_{std::make_unique<detail::store_connection>(host, port, until)},
        request_timeout_{request_timeout},
        prefix_{"/"} {
    send(op::validate, protocol_magic, op::ping, protocol_magic);
    if (server_->read<std::uint32_t>(until) != protocol_magic) {
      detail::fail(errc::protocol, "{} does not answer as PyTorch's does: it may need a secret", server_->name());
    }
  }

  void set(std::string_view key, std::string_view value) {
    // A set has no reply, so a ping behind it tells when it has taken effect.
    send(op::set, checked(key, value), value, op::ping, std::uint32_t{});
    receive<std::uint32_t>();
  }

  std::optional<std::string> get(std::string_view key, deadline until) {
    const std::string name = checked(key);
    while (wait(name, until)) {
      // A missing key reads as empty, so ask too whether it was erased since the wait.
      send(op::get, name, op::check, one_key, name);
      std::string value = receive_text();
      if (receive<std::uint8_t>() == detail::store_protocol::keys_present || !value.empty()) return value;
    }
    return std::nullopt;
  }

  std::int64_t add(std::string_view key, std::int64_t amount) {
    send(op::add, checked(key), amount);
    return receive<std::int64_t>();
  }

  std::string claim(std::string_view key, std::string_view value) {
    send(op::compare_set, checked(key, value), std::string_view{}, value);
    return receive_text();
  }

  bool erase(std::string_view key) {
    send(op::erase, checked(key));
    return receive<std::int64_t>() != 0;
  }

  /// This host's IP address on the route to the server: the one on which other members can best reach it.
  const std::string& local_address() const { return server_->local_address(); }
  /// The IP address at which the server was reached.
  const std::string& server_address() const { return server_->server_address(); }

 private:
  friend detail::private_access;

  using op = detail::store_protocol::op;
  static constexpr std::uint32_t protocol_magic = detail::store_protocol::magic;
  static constexpr std::uint64_t one_key = 1;

  tcp(std::unique_ptr<detail::store_connection> server, secret key, deadline until,
      duration request_timeout = std::chrono::seconds{30})
      : server_{std::move(server)}, request_timeout_{request_timeout} {
    prove(std::move(key), until);
    send(op::validate, protocol_magic);
  }

  /// The key as the server knows it.
  std::string checked(std::string_view key, std::string_view value = {}) const {
    std::string name = prefix_ + std::string{key};
    detail::check_store_entry(name, value);
    return name;
  }

  void prove(secret key, deadline until) {
    namespace proof = detail::proof;
    const auto challenge = server_->read<proof::challenge>(until);
    if (challenge.hello != proof::greeting) {
      detail::fail(errc::protocol, "{} is not served by this version of Gangway", server_->name());
    }
    const proof::prover prover{std::move(key), std::string{detail::store_protocol::proof_scope}};
    const auto response = prover.respond(challenge);
    send(response);
    if (!prover.accepts(challenge, response, server_->read<proof::verdict>(until))) {
      detail::fail(errc::unauthorized, "{} holds another secret: all members need the same (see GANGWAY_SECRET_FILE)",
                   server_->name());
    }
  }

  bool wait(std::string_view key, deadline until) {
    send(op::wait, one_key, key);
    if (server_->readable_by(until)) return receive<std::uint8_t>() == detail::store_protocol::keys_present;
    send(op::cancel_wait);
    if (receive<std::uint8_t>() == detail::store_protocol::wait_cancelled) return false;
    receive<std::uint8_t>();  // the key came just in time, and this answers the cancellation
    return true;
  }

  template <class... Fields>
  void send(const Fields&... fields) {
    detail::wire_writer request;
    (request.put(fields), ...);
    server_->write(request.bytes(), request_timeout_);
  }

  template <class T>
  T receive() {
    return server_->read<T>(request_timeout_);
  }

  std::string receive_text() {
    const auto size = receive<std::uint64_t>();
    if (size > detail::longest_store_value) detail::fail(errc::protocol, "{} sent too long a value", server_->name());
    return server_->read(size, request_timeout_);
  }

  std::unique_ptr<detail::store_connection> server_;
  duration request_timeout_;
  std::string prefix_;
};

}  // namespace gangway::store
