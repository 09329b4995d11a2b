#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>

namespace gangway::detail {

GANGWAY_INLINE void message_format::fail_bad_tag(std::size_t tag, std::size_t choices) {
  fail(errc::protocol, "a message holds {} where a flag or variant index from 0 to {} is expected", tag, choices - 1);
}

GANGWAY_INLINE void message_format::fail_trailing_bytes(std::size_t count) {
  fail(errc::protocol, "a message has {} extra bytes after its last field", count);
}

}  // namespace gangway::detail
