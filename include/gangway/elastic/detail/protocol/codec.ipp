#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/protocol/codec.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE bool take_flag(wire_reader& in) {
  const int flag = in.take<std::uint8_t>();
  if (flag > 1) fail(errc::protocol, "a control message holds {} in place of true or false", flag);
  return flag == 1;
}

GANGWAY_INLINE std::string encode(message what) {
  wire_writer out;
  pack(out, what);
  return out.bytes();
}

GANGWAY_INLINE message decode(std::string_view bytes) {
  wire_reader in{bytes};
  message what;
  unpack(in, what);
  if (!in.empty()) fail(errc::protocol, "a control message is too long for its kind");
  return what;
}

}  // namespace gangway::detail::control
