#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/client_connection.hpp>
#include <gangway/store/detail/protocol.hpp>
#include <gangway/store/detail/table.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::store {

template <class... Fields>
void tcp::send(const Fields&... fields) {
  detail::wire_writer request;
  (request.put(fields), ...);
  server_->write(request.bytes(), request_timeout_);
}

template <class T>
T tcp::receive() {
  return server_->read<T>(request_timeout_);
}

GANGWAY_INLINE tcp::tcp(const std::string& host, std::uint16_t port, secret key, deadline until,
                        duration request_timeout)
    : tcp{std::make_unique<detail::store_client_connection>(host, port, until), std::move(key), until,
          request_timeout} {}

GANGWAY_INLINE tcp::tcp(no_secret_t /*plain*/, const std::string& host, std::uint16_t port, deadline until,
                        duration request_timeout)
    : server_{std::make_unique<detail::store_client_connection>(host, port, until)},
      request_timeout_{request_timeout},
      prefix_{"/"} {
  using detail::store_protocol::op;
  send(op::validate, detail::store_protocol::magic, op::ping, detail::store_protocol::magic);
  if (server_->read<std::uint32_t>(until) != detail::store_protocol::magic) {
    detail::fail(errc::protocol, "{} does not speak PyTorch's protocol; it may need a secret", server_->name());
  }
}

GANGWAY_INLINE tcp::tcp(tcp&& other) noexcept = default;
GANGWAY_INLINE tcp& tcp::operator=(tcp&& other) noexcept = default;
GANGWAY_INLINE tcp::~tcp() = default;

GANGWAY_INLINE const std::string& tcp::local_address() const { return server_->local_address(); }
GANGWAY_INLINE const std::string& tcp::server_address() const { return server_->server_address(); }

GANGWAY_INLINE void tcp::set(std::string_view key, std::string_view value) {
  using detail::store_protocol::op;
  // A set has no reply, so follow it with a ping to learn when it has taken effect.
  send(op::set, server_key(key, value), value, op::ping, std::uint32_t{});
  receive<std::uint32_t>();
}

GANGWAY_INLINE std::optional<std::string> tcp::get(std::string_view key, deadline until) {
  using detail::store_protocol::op;
  const std::string name = server_key(key);
  while (wait(name, until)) {
    // A missing key reads as empty, so also check whether it was erased since the wait.
    send(op::get, name, op::check, /*key count*/ std::uint64_t{1}, name);
    std::string value = receive_text();
    if (receive<std::uint8_t>() == detail::store_protocol::keys_present || !value.empty()) return value;
  }
  return std::nullopt;
}

GANGWAY_INLINE std::int64_t tcp::add(std::string_view key, std::int64_t amount) {
  using detail::store_protocol::op;
  send(op::add, server_key(key), amount);
  return receive<std::int64_t>();
}

GANGWAY_INLINE std::string tcp::claim(std::string_view key, std::string_view value) {
  using detail::store_protocol::op;
  send(op::compare_set, server_key(key, value), std::string_view{}, value);
  return receive_text();
}

GANGWAY_INLINE bool tcp::erase(std::string_view key) {
  using detail::store_protocol::op;
  send(op::erase, server_key(key));
  return receive<std::int64_t>() != 0;
}

GANGWAY_INLINE tcp::tcp(std::unique_ptr<detail::store_client_connection> server, secret key, deadline until,
                        duration request_timeout)
    : server_{std::move(server)}, request_timeout_{request_timeout} {
  using detail::store_protocol::op;
  server_->authenticate({std::move(key), std::string{detail::store_protocol::auth_scope}}, until);
  send(op::validate, detail::store_protocol::magic);
}

GANGWAY_INLINE std::string tcp::server_key(std::string_view key, std::string_view value) const {
  std::string name = prefix_ + std::string{key};
  detail::check_store_entry(name, value);
  return name;
}

GANGWAY_INLINE void tcp::identify_worker(std::string_view name) {
  server_->closing_hint = ": the job has ended, or has evicted this worker and refuses its writes";
  set(detail::store_protocol::writer_key, name);
}

GANGWAY_INLINE bool tcp::wait(std::string_view key, deadline until) {
  using detail::store_protocol::op;
  send(op::wait, /*key count*/ std::uint64_t{1}, key);
  if (server_->readable_by(until)) return receive<std::uint8_t>() == detail::store_protocol::keys_present;
  send(op::cancel_wait);
  if (receive<std::uint8_t>() == detail::store_protocol::wait_cancelled) return false;
  receive<std::uint8_t>();  // The key arrived just in time. This is the reply to the cancellation.
  return true;
}

GANGWAY_INLINE std::string tcp::receive_text() {
  const auto size = receive<std::uint64_t>();
  if (size > detail::max_store_value_bytes)
    detail::fail(errc::protocol, "protocol error: {} sent a value of {} bytes, over the limit of {}", server_->name(),
                 size, detail::max_store_value_bytes);
  return server_->read(size, request_timeout_);
}

}  // namespace gangway::store
