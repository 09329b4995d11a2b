#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/transport_handle.hpp>

namespace gangway::transport {

/// TCP between processes on any hosts, over IPv4 or IPv6. Each pair of members that communicates gets one connection,
/// on first use. It listens on `membership::address`, at a free port of `group_options::ports`. Between machines it
/// uses TLS, unless `group_options::encrypt` is false.
class tcp : public detail::transport_handle {
 public:
  explicit tcp(const membership& self);
};

}  // namespace gangway::transport

namespace gangway::detail {

template <>
std::unique_ptr<transport_interface> make_transport<transport::tcp>(const membership& self);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/tcp.ipp>
#endif
