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
#include <gangway/transport/shm.hpp>
#include <gangway/transport/tcp.hpp>

namespace gangway::transport {

/// Shared memory for the peers on this host, and TCP for the rest.
class automatic : public detail::transport_handle {
 public:
  static constexpr bool shares_memory = true;

  explicit automatic(const membership& self);
  automatic(const automatic&) = delete;
  automatic& operator=(const automatic&) = delete;

  using transport_handle::can_fetch;
  using transport_handle::fetch;
  using transport_handle::resume_fetching;
  using transport_handle::withdraw;
};

}  // namespace gangway::transport

namespace gangway::detail {

template <>
std::unique_ptr<transport_interface> make_transport<transport::automatic>(const membership& self);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/automatic.ipp>
#endif
