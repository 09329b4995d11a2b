#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/transport_handle.hpp>

namespace gangway::transport {

/// Locked queues between threads of one process. It is the simplest transport, and the one for tests under TSan.
class inproc : public detail::transport_handle {
 public:
  /// Tells launchers that the members must be threads.
  static constexpr bool same_process = true;

  explicit inproc(const membership& self);
  inproc(const inproc&) = delete;
  inproc& operator=(const inproc&) = delete;
};

}  // namespace gangway::transport

namespace gangway::detail {

template <>
std::unique_ptr<transport_interface> make_transport<transport::inproc>(const membership& self);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/inproc.ipp>
#endif
