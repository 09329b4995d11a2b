#pragma once

#include <gangway/transport/detail/inproc_transport.hpp>
#include <gangway/transport/inproc.hpp>

namespace gangway::detail {

template <>
GANGWAY_INLINE std::unique_ptr<transport_interface> make_transport<transport::inproc>(const membership& self) {
  return make_transport<inproc_transport>(self);
}

}  // namespace gangway::detail

namespace gangway::transport {

GANGWAY_INLINE inproc::inproc(const membership& self) : transport_handle{detail::make_transport<inproc>(self)} {}

}  // namespace gangway::transport
