#pragma once

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Does nothing unless `ulimit -v` is set. Then the message of `std::bad_alloc` names that limit, and one that no
/// thread catches ends the process with that message and status 1. A program's own new-handler is left alone.
void name_address_space_limit();

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/address_space_limit.ipp>
#endif
