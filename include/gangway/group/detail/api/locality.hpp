#pragma once

#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/membership.hpp>

namespace gangway::detail {

/// `membership::host`, or the machine's name if that is empty.
std::string host_name(const membership& self);

/// A text that is equal for members that can share memory. Host names alone are not enough: two machines may have the
/// same name, and containers in different network namespaces cannot reach each other's Unix sockets.
std::string locality(const membership& self);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/api/locality.ipp>
#endif
