#pragma once

#include <cstdint>

#include <netinet/in.h>
#include <sys/socket.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace support {

/// A loopback port for a server that has to be told its port. While this lives the kernel picks it for nobody else,
/// yet a server with `SO_REUSEADDR` can listen on it.
class reserved_port {
 public:
  reserved_port() {
    const int yes = 1;
    socklen_t length = sizeof address_;
    auto* const address = reinterpret_cast<sockaddr*>(&address_);
    if (::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        ::bind(socket_.get(), address, length) != 0 || ::getsockname(socket_.get(), address, &length) != 0) {
      gangway::detail::fail_system("cannot reserve a port");
    }
  }

  std::uint16_t number() const { return ntohs(address_.sin_port); }

 private:
  gangway::detail::descriptor socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

}  // namespace support
