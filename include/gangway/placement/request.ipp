#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/request.hpp>

namespace gangway {

GANGWAY_INLINE strategy parse_strategy(std::string_view text) {
  constexpr std::array<std::string_view, 4> names{"pack", "spread", "strict_pack", "strict_spread"};
  std::string name = detail::lower_case(detail::trim(text));
  std::ranges::replace(name, '-', '_');
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at] == name) return static_cast<strategy>(at);
  }
  detail::fail(errc::invalid_argument, "unknown placement strategy {}; use pack, spread, strict_pack or strict_spread",
               detail::excerpt(text));
}

}  // namespace gangway
