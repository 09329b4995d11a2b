#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/membership.hpp>
#include <gangway/group/transport.hpp>

namespace gangway {

/// Gives one connection of your own transport the protection that `transport::tcp` has: both ends prove that they have
/// the same secret, job and generation, and then TLS 1.3 carries the bytes, unless `group_options::encrypt` is false.
/// It does no I/O, and works over any ordered byte stream. One thread at a time may use it.
class secure_channel {
 public:
  using bytes = std::span<const std::byte>;

  /// Sends as many of the bytes as it can without blocking, and returns the count, which may be 0.
  using writer = std::function<std::size_t(bytes)>;

  /// For the end that has connected to `peer`. It already calls `write`.
  static secure_channel connect(const membership& self, int peer, writer write);

  /// For the end that has accepted a connection, from anybody. It already calls `write`.
  static secure_channel accept(const membership& self, writer write);

  secure_channel(secure_channel&& other) noexcept;
  secure_channel& operator=(secure_channel&& other) noexcept;
  ~secure_channel();

  /// The member at the other end. After `accept` there is none until it has authenticated.
  std::optional<int> peer() const;

  /// Takes the next bytes that have arrived, split at any point, and delivers what they hold to `sink`. Throws `error`
  /// if the other end is no member, has another version or `encrypt`, or if the bytes were altered. Then close the
  /// connection, and if there is a `peer`, report it lost, with the error's text as the cause.
  void receive(bytes arrived, inbox& sink);

  /// What a transport's `send` must do. It takes nothing until the handshake has ended.
  std::size_t send(bytes head, bytes body);

  /// Whether `write` has cut some bytes short. If so, wait for room too, and call `flush` or `send` when there is.
  bool wants_room() const;

  /// Offers those bytes to `write` again, and returns whether it took any.
  bool flush();

 private:
  struct impl;

  explicit secure_channel(std::unique_ptr<impl> state);

  std::unique_ptr<impl> impl_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/secure_channel.ipp>
#endif
