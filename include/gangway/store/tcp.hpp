#pragma once

#include <memory>

#include <gangway/core/detail/proof.hpp>
#include <gangway/store/detail/connection.hpp>
#include <gangway/store/detail/protocol.hpp>
#include <gangway/store/detail/table.hpp>
#include <gangway/store/store.hpp>

namespace gangway::store {

/// A client of `store::tcp_server`.
class tcp {
 public:
  /// Connects by `until`, waiting for a server that has not started yet. After that, a server that takes longer than
  /// `patience` over a request counts as lost.
  tcp(const std::string& host, std::uint16_t port, secret key, deadline until,
      duration patience = std::chrono::seconds{30})
      : server_{std::make_unique<detail::store_connection>(host, port, until)}, patience_{patience} {
    prove(std::move(key), until);
    send(op::validate, protocol_magic);
  }

  void set(std::string_view key, std::string_view value) {
    detail::check_store_entry(key, value);
    // A set has no reply, so a ping behind it tells when it has taken effect.
    send(op::set, key, value, op::ping, std::uint32_t{});
    receive<std::uint32_t>();
  }

  std::optional<std::string> get(std::string_view key, deadline until) {
    detail::check_store_entry(key);
    while (wait(key, until)) {
      // A missing key reads as empty, so ask too whether it was erased since the wait.
      send(op::get, key, op::check, one_key, key);
      std::string value = receive_text();
      if (receive<std::uint8_t>() == detail::store_protocol::keys_present || !value.empty()) return value;
    }
    return std::nullopt;
  }

  std::int64_t add(std::string_view key, std::int64_t amount) {
    detail::check_store_entry(key);
    send(op::add, key, amount);
    return receive<std::int64_t>();
  }

  std::string claim(std::string_view key, std::string_view value) {
    detail::check_store_entry(key, value);
    send(op::compare_set, key, std::string_view{}, value);
    return receive_text();
  }

  bool erase(std::string_view key) {
    detail::check_store_entry(key);
    send(op::erase, key);
    return receive<std::int64_t>() != 0;
  }

  /// This host's IP address on the route to the server: the one on which other members can best reach it.
  const std::string& local_address() const { return server_->local_address(); }

 private:
  using op = detail::store_protocol::op;
  static constexpr std::uint32_t protocol_magic = detail::store_protocol::magic;
  static constexpr std::uint64_t one_key = 1;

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
    server_->write(request.bytes(), patience_);
  }

  template <class T>
  T receive() {
    return server_->read<T>(patience_);
  }

  std::string receive_text() {
    const auto size = receive<std::uint64_t>();
    if (size > detail::longest_store_value) detail::fail(errc::protocol, "{} sent too long a value", server_->name());
    return server_->read(size, patience_);
  }

  std::unique_ptr<detail::store_connection> server_;
  duration patience_;
};

}  // namespace gangway::store
