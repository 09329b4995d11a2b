#pragma once

#include <cstdint>
#include <string>
#include <utility>  // Asio 1.22 uses std::exchange without including it
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <fcntl.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// The endpoints of an IP address or a host name. An address, bracketed or not, is taken as it is, without DNS.
inline std::vector<asio::ip::tcp::endpoint> resolve(std::string host, std::uint16_t port) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  std::error_code problem;
  const auto literal = asio::ip::make_address(host, problem);
  if (!problem) return {{literal, port}};

  asio::io_context context;
  std::vector<asio::ip::tcp::endpoint> found;
  for (const auto& entry :
       asio::ip::tcp::resolver{context}.resolve(host, "0", asio::ip::tcp::resolver::numeric_service, problem)) {
    found.emplace_back(entry.endpoint().address(), port);
  }
  if (found.empty()) fail(errc::bad_input, "cannot resolve the host name {:?}: {}", host, problem.message());
  return found;
}

/// Asio leaves sockets open across exec, where a child would keep them alive after this process has died.
inline void close_on_exec(int socket) { ::fcntl(socket, F_SETFD, FD_CLOEXEC); }

}  // namespace gangway::detail
