#pragma once

#include <array>
#include <optional>
#include <string>

#include <sys/socket.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/transport/detail/socket.hpp>

namespace gangway::detail {

/// A new connection whose authentication handshake is in progress. It reads no byte beyond the handshake.
struct pending_connection {
  descriptor socket;
  /// The rank and address that we are connecting to. Empty for an accepted connection.
  std::optional<int> target;
  std::optional<socket_address> address;
  int attempt = 0;
  deadline expiry = std::chrono::seconds{60};

  auth::challenge challenge;
  std::optional<auth::response> response;
  /// Why the connection ended, once it has.
  std::string failure;

  /// Returns the next handshake message, once all of it has arrived.
  template <class Message>
  std::optional<Message> read() {
    static_assert(sizeof(Message) <= sizeof input_);
    const ssize_t count = ::recv(socket.get(), &input_[filled_], sizeof(Message) - filled_, 0);
    if (count > 0) filled_ += count;
    if (count == 0 || (count < 0 && !would_block())) failure = describe_end(count);
    if (filled_ < sizeof(Message)) return std::nullopt;
    filled_ = 0;
    return wire_reader{{input_.data(), sizeof(Message)}}.take<Message>();
  }

  /// A new socket always has room for these few bytes. If the connection has failed, the next read reports it.
  template <class Message>
  void write(const Message& message) const {
    ::send(socket.get(), &message, sizeof message, MSG_NOSIGNAL);
  }

 private:
  std::array<char, sizeof(auth::response)> input_{};
  std::size_t filled_ = 0;
};

}  // namespace gangway::detail
