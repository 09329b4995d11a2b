#pragma once

#include <gangway/transport/detail/tcp_transport.hpp>
#include <gangway/transport/tcp.hpp>

namespace gangway::detail {

template <>
GANGWAY_INLINE std::unique_ptr<transport_interface> make_transport<transport::tcp>(const membership& self) {
  return make_transport<tcp_transport>(self);
}

}  // namespace gangway::detail

namespace gangway::transport {

GANGWAY_INLINE tcp::tcp(const membership& self) : transport_handle{detail::make_transport<tcp>(self)} {}

}  // namespace gangway::transport
