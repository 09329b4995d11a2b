#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/net/port_range.hpp>

namespace gangway {

GANGWAY_INLINE port_range port_range::parse(std::string_view text) {
  if (const auto separator = text.find_first_of("-:"); separator != std::string_view::npos) {
    const auto first = detail::parse_integer<std::uint16_t>(text.substr(0, separator));
    const auto last = detail::parse_integer<std::uint16_t>(text.substr(separator + 1));
    if (first && last && *first > 0 && *first <= *last) return {*first, *last};
  }
  detail::fail(errc::invalid_argument, "invalid port range {}: expected FIRST-LAST, with 1 <= FIRST <= LAST <= 65535",
               detail::excerpt(text));
}

GANGWAY_INLINE void port_range::validate() const {
  if (is_any() || (first > 0 && first <= last)) return;
  detail::fail(errc::invalid_argument, "invalid port range {}-{}: expected 1 <= first <= last", first, last);
}

}  // namespace gangway
