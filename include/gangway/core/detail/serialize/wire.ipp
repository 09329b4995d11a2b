#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>

namespace gangway::detail {

GANGWAY_INLINE void fail_truncated_message(std::uint64_t wanted, std::size_t left) {
  fail(errc::protocol, "a message is truncated ({} bytes wanted, {} left)", wanted, left);
}

}  // namespace gangway::detail
