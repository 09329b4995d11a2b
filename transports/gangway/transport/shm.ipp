#pragma once

#include <gangway/transport/detail/shm_transport.hpp>
#include <gangway/transport/shm.hpp>

namespace gangway::detail {

template <>
GANGWAY_INLINE std::unique_ptr<transport_interface> make_transport<transport::shm>(const membership& self) {
  return make_transport<shm_transport>(self);
}

}  // namespace gangway::detail

namespace gangway::transport {

GANGWAY_INLINE shm::shm(const membership& self) : transport_handle{detail::make_transport<shm>(self)} {}

GANGWAY_INLINE bool shm::reaches(int peer) const {
  return static_cast<const detail::transport_adapter<detail::shm_transport>&>(inner()).get().reaches(peer);
}

}  // namespace gangway::transport
