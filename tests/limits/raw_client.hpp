#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include <netinet/in.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/handshake.hpp>

#include "support/catch.hpp"

namespace limits {

/// A raw TCP connection to one of the test's own servers, which sends exactly the bytes that the test gives it.
class raw_client {
 public:
  /// Opens the socket without connecting it.
  raw_client() = default;
  explicit raw_client(std::uint16_t port) { call(port); }

  void call(std::uint16_t port) const {
    const sockaddr_in server{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    REQUIRE(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&server), sizeof server) == 0);
  }

  /// Returns false if the server has closed the connection.
  template <class... Fields>
  bool send(const Fields&... fields) const {
    gangway::detail::wire_writer out;
    (out.put(fields), ...);
    return gangway::detail::send_all(socket_.get(), out.bytes(), timeout);
  }

  template <class T>
  T receive() const {
    T value{};
    REQUIRE(gangway::detail::wait_for_any({socket_.get()}, timeout));
    REQUIRE(::recv(socket_.get(), &value, sizeof value, MSG_WAITALL) == sizeof value);
    return value;
  }

  void authenticate(const gangway::secret& key, std::string_view scope) const {
    auto opening = gangway::detail::handshake::as_client({key, std::string{scope}}, socket_.get());
    std::string output;
    for (opening.start(output); opening.wanted() > 0;) {
      REQUIRE(gangway::detail::send_all(socket_.get(), std::exchange(output, {}), timeout));
      const char next = receive<char>();
      opening.receive({&next, 1}, output);
    }
    REQUIRE_FALSE(opening.tls_key());  // On one machine the rest is plain.
  }

  /// Sends only the first message of the handshake.
  void introduce(const gangway::secret& key, std::string_view scope) const {
    std::string hello;
    gangway::detail::handshake::as_client({key, std::string{scope}}, socket_.get()).start(hello);
    REQUIRE(gangway::detail::send_all(socket_.get(), hello, timeout));
  }

  /// Discards input, and returns whether the server closes the connection by the deadline.
  bool is_closed_by_server(gangway::deadline until = timeout) const {
    std::array<char, 65536> ignored;
    while (gangway::detail::wait_for_any({socket_.get()}, until)) {
      if (::read(socket_.get(), ignored.data(), ignored.size()) <= 0) return true;
    }
    return false;
  }

  /// From now on the kernel drops every packet for it, as if its host had lost power.
  void drop_incoming_packets() const {
    const int unreachable_ttl = 255;  // A socket filter would need root.
    REQUIRE(::setsockopt(socket_.get(), IPPROTO_IP, IP_MINTTL, &unreachable_ttl, sizeof(int)) == 0);
  }

 private:
  static constexpr std::chrono::seconds timeout{60};

  gangway::detail::descriptor socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
};

}  // namespace limits
