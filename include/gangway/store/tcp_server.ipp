#pragma once

#include <gangway/store/detail/server.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway::store {

GANGWAY_INLINE tcp_server::tcp_server(secret key, const std::string& address, std::uint16_t port, port_range ports)
    : server_{std::make_unique<detail::store_server>(std::move(key))},
      ports_{ports},
      port_{server_->listen(address, port, ports)} {}

GANGWAY_INLINE tcp_server::tcp_server(no_secret_t /*plain*/, const std::string& address, std::uint16_t port,
                                      port_range ports)
    : server_{std::make_unique<detail::store_server>(std::nullopt)},
      ports_{ports},
      port_{server_->listen(address, port, ports)} {}

GANGWAY_INLINE tcp_server::~tcp_server() = default;

GANGWAY_INLINE std::uint16_t tcp_server::listen_also(const std::string& address) {
  return server_->listen(address, 0, ports_);
}

}  // namespace gangway::store
