#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include <sys/socket.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/channel.hpp>
#include <gangway/net/detail/stranger_list.hpp>
#include <gangway/transport/detail/socket.hpp>

namespace gangway::detail {

inline constexpr std::chrono::seconds transport_handshake_timeout{60};

/// A connection that this member wants to open.
struct outgoing_call {
  int peer = 0;
  socket_address address;
  int attempt = 1;
  deadline expiry = transport_handshake_timeout;
};

/// A new connection whose handshake is in progress. It reads no byte beyond the handshake.
struct pending_connection {
  descriptor socket;
  std::unique_ptr<channel> stream;
  std::optional<outgoing_call> call;                  ///< Empty for an accepted connection.
  std::shared_ptr<unauthenticated_connection> token;  ///< Null for an outgoing one.
  deadline expiry = transport_handshake_timeout;
  bool awaits_room = false;

  /// Why the connection has failed, once it has.
  std::optional<error> failure;

  const handshake& opening() const { return stream->opening(); }

  /// Reads what has arrived, and sends what is due.
  void advance() {
    while (!failure && opening().wanted() > 0 && read()) {
    }
    if (token) token->is_introduced = opening().is_introduced();
    flush();
  }

  /// Until the socket has connected, it takes nothing. After that it always has room for these few bytes.
  void flush() {
    stream->flush([this](channel::const_bytes output) -> std::size_t {
      const ssize_t sent = ::send(socket.get(), output.data(), output.size(), MSG_NOSIGNAL);
      if (sent >= 0) return sent;
      // A send takes the socket's error away from the next read. Any other failure is left for that read to report.
      if (!would_block() && errno != EPIPE && errno != ECONNRESET) failure = {errc::peer_lost, describe_end(sent)};
      return 0;
    });
  }

 private:
  bool read() {
    std::array<std::byte, 256> block;
    const ssize_t count = ::recv(socket.get(), block.data(), std::min(block.size(), opening().wanted()), 0);
    if (count <= 0) {
      if (count == 0 || !would_block()) failure = {errc::peer_lost, describe_end(count)};
      return false;
    }
    try {
      channel::const_bytes input = std::span{block}.first(count);
      stream->read(input, {});
    } catch (const error& cause) {
      failure = cause;
    }
    return true;
  }
};

}  // namespace gangway::detail
