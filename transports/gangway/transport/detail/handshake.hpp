#pragma once

#include <array>
#include <optional>
#include <string>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/transport/detail/socket.hpp>

namespace gangway::detail {

/// A new connection on which the proof of the secret is under way. It reads no byte beyond the proof.
struct handshake {
  descriptor socket;
  /// Whom we are calling, and where; nothing if we were called.
  std::optional<int> callee;
  std::optional<socket_address> address;
  int attempt = 0;
  deadline expiry = std::chrono::seconds{60};

  proof::challenge challenge;
  std::optional<proof::response> response;
  /// Why the connection ended, once it has.
  std::string failure;

  /// The next message, once all of it has come.
  template <class Message>
  std::optional<Message> read() {
    static_assert(sizeof(Message) <= sizeof input_);
    const ssize_t count = ::recv(socket.get(), &input_[filled_], sizeof(Message) - filled_, 0);
    if (count > 0) filled_ += count;
    if (count == 0 || (count < 0 && !try_later())) failure = describe_end(count);
    if (filled_ < sizeof(Message)) return std::nullopt;
    filled_ = 0;
    return wire_reader{{input_.data(), sizeof(Message)}}.take<Message>();
  }

  /// A new socket has room for these few bytes. If it has failed instead, the next read says so.
  template <class Message>
  void write(const Message& message) const {
    ::send(socket.get(), &message, sizeof message, MSG_NOSIGNAL);
  }

 private:
  std::array<char, sizeof(proof::response)> input_{};
  std::size_t filled_ = 0;
};

}  // namespace gangway::detail
