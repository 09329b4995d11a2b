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

/// Shared memory between processes on one host. Each pair of members that communicates gets two lock-free rings, on
/// first use. Where the host allows it, large messages are copied once, directly from the sender's memory.
class shm final : public detail::transport_handle {
 public:
  static constexpr bool shares_memory = true;

  explicit shm(const membership& self);
  shm(const shm&) = delete;
  shm& operator=(const shm&) = delete;

  using transport_handle::can_fetch;
  using transport_handle::fetch;
  using transport_handle::resume_fetching;
  using transport_handle::withdraw;

  /// Whether the stream to `peer` is open.
  bool reaches(int peer) const;
};

}  // namespace gangway::transport

namespace gangway::detail {

template <>
std::unique_ptr<transport_interface> make_transport<transport::shm>(const membership& self);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/shm.ipp>
#endif
