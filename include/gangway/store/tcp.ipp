#pragma once

#include <type_traits>
#include <utility>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/client_connection.hpp>
#include <gangway/store/detail/driver_follower.hpp>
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

template <class Request>
auto tcp::across_drivers(Request request) {
  for (bool is_retry = false;; is_retry = true) {
    try {
      if (follower_) follow_driver();
      return request(is_retry);
    } catch (const error& failure) {
      if (!follower_ || !detail::is_transient(failure) || !has_driver_changed()) throw;
    }
  }
}

template <class Reply, class... Fields>
Reply tcp::write(const Fields&... fields) {
  constexpr bool is_text = std::is_same_v<Reply, std::string>;
  const std::uint64_t serial = follower_ ? ++follower_->writes : 0;
  return across_drivers([&](bool is_retry) -> Reply {
    if (const auto receipt = is_retry ? get_once(follower_->receipt_key, duration::zero()) : std::nullopt) {
      detail::wire_reader reply{*receipt};
      if (reply.take<std::uint64_t>() == serial) {
        if constexpr (is_text)
          return Reply{reply.take_text()};
        else
          return reply.empty() ? Reply{} : reply.take<Reply>();
      }
    }
    follower_ ? send(detail::store_protocol::op::ask_receipt, follower_->receipt_key, serial, fields...)
              : send(fields...);
    if constexpr (is_text)
      return receive_text();
    else
      return receive<Reply>();
  });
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
  write<std::uint32_t>(op::set, server_key(key, value), value, op::ping, std::uint32_t{});
}

GANGWAY_INLINE std::optional<std::string> tcp::get(std::string_view key, deadline until) {
  return across_drivers([&, name = server_key(key)](bool /*is_retry*/) { return get_once(name, until); });
}

GANGWAY_INLINE std::optional<std::string> tcp::get_once(const std::string& name, deadline until) {
  using detail::store_protocol::op;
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
  return write<std::int64_t>(op::add, server_key(key), amount);
}

GANGWAY_INLINE std::string tcp::claim(std::string_view key, std::string_view value) {
  using detail::store_protocol::op;
  return write<std::string>(op::compare_set, server_key(key, value), std::string_view{}, value);
}

GANGWAY_INLINE bool tcp::erase(std::string_view key) {
  using detail::store_protocol::op;
  return write<std::int64_t>(op::erase, server_key(key)) != 0;
}

GANGWAY_INLINE tcp::tcp(std::unique_ptr<detail::store_client_connection> server, secret key, deadline until,
                        duration request_timeout)
    : server_{std::move(server)}, request_timeout_{request_timeout} {
  using detail::store_protocol::op;
  server_->authenticate({std::move(key), std::string{detail::store_protocol::auth_scope}}, until);
  send(op::validate, detail::store_protocol::magic);
}

GANGWAY_INLINE tcp::tcp(std::unique_ptr<detail::driver_follower> follower)
    // The worker's heartbeats detect a dead driver. A live one may hold a reply back until it reaches the arbiter
    // again.
    : follower_{std::move(follower)}, request_timeout_{std::chrono::minutes{10}} {
  across_drivers([](bool /*is_retry*/) {});
}

GANGWAY_INLINE tcp tcp::connect_once(const std::string& host, std::uint16_t port, const secret& key,
                                     std::function<bool()> is_obsolete) {
  constexpr std::chrono::seconds timeout{30};
  auto server = std::make_unique<detail::store_client_connection>(host, port, timeout, std::move(is_obsolete));
  return {std::move(server), key, timeout};
}

GANGWAY_INLINE void tcp::follow_driver() {
  std::optional<detail::driver_store_address> found;
  // The worker's command bounds this wait: if no driver comes, the worker is out of the job.
  while (!(found = follower_->locate())) detail::sleep_until(detail::store_client_connection::poll_interval);
  if (std::exchange(follower_->epoch, found->epoch) == found->epoch && follower_->is_connected) return;
  follower_->is_connected = false;
  const auto is_obsolete = [&follower = *follower_] {
    const auto now = follower.locate();
    return now && now->epoch != follower.epoch;
  };
  tcp connected = connect_once(found->host, found->port, follower_->key, is_obsolete);
  connected.request_timeout_ = request_timeout_;
  connected.identify_worker(found->writer);
  server_ = std::move(connected.server_);
  follower_->is_connected = true;
}

GANGWAY_INLINE bool tcp::has_driver_changed() {
  // The store's connection can end a moment before the worker's own.
  for (deadline until{std::chrono::seconds{2}}; !until.passed();) {
    const auto found = follower_->locate();
    if (!found) until = std::chrono::seconds{2};
    if (found && found->epoch != follower_->epoch) return true;
    detail::sleep_until(detail::store_client_connection::poll_interval);
  }
  return false;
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
