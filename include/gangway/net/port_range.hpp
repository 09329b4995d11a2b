#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>

#include <gangway/core/detail/config.hpp>

namespace gangway {

/// The TCP ports that may be listened on, from `first` to `last` inclusive. By default the system picks any free one.
struct port_range {
  std::uint16_t first = 0;
  std::uint16_t last = 0;

  /// Reads `FIRST-LAST` or `FIRST:LAST`. Throws `errc::invalid_argument` for any other text.
  static port_range parse(std::string_view text);

  bool is_any() const { return first == 0 && last == 0; }
  bool contains(std::uint16_t port) const { return is_any() || (first <= port && port <= last); }

  /// Throws `errc::invalid_argument` if it holds port 0, or no port.
  void validate() const;

  bool operator==(const port_range&) const = default;
  auto fields() { return std::tie(first, last); }
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/port_range.ipp>
#endif
