#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/state_codec.hpp>

namespace gangway {

GANGWAY_INLINE void state_reader::fail_truncated(std::uint64_t wanted, std::size_t left) {
  detail::fail(
      errc::bad_input,
      "cannot deserialize state: load() read past the end ({} bytes wanted, {} left); do save() and load() list the "
      "same fields?",
      wanted, left);
}

GANGWAY_INLINE void state_reader::fail_bad_tag(std::size_t tag, std::size_t choices) {
  detail::fail(
      errc::bad_input,
      "cannot deserialize state: load() read {} where a flag from 0 to {} is expected; do save() and load() list the "
      "same fields?",
      tag, choices - 1);
}

GANGWAY_INLINE state_writer::~state_writer() { stream_.truncate(); }

GANGWAY_INLINE std::span<std::byte> state_writer::bytes(std::size_t count) {
  begin_call();
  return {stream_.extend(count), count};
}

GANGWAY_INLINE std::span<const std::byte> state_reader::bytes(std::size_t count) {
  detail::codec<detail::state_format>::require(*this, count);
  return detail::bytes_of(stream_.take_bytes(count));
}

}  // namespace gangway
