#pragma once

#include <gangway/transport/automatic.hpp>
#include <gangway/transport/detail/automatic_transport.hpp>

namespace gangway::detail {

template <>
GANGWAY_INLINE std::unique_ptr<transport_interface> make_transport<transport::automatic>(const membership& self) {
  return make_transport<automatic_transport>(self);
}

}  // namespace gangway::detail

namespace gangway::transport {

GANGWAY_INLINE automatic::automatic(const membership& self)
    : transport_handle{detail::make_transport<automatic>(self)} {}

}  // namespace gangway::transport
