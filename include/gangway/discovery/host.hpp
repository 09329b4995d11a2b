#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

namespace gangway {

/// A machine, and how many workers it may run.
struct host {
  std::string name;  ///< A host name or an IP address, without brackets.
  int slots = 1;

  friend bool operator==(const host&, const host&) = default;
};

using host_list = std::vector<host>;

std::int64_t total_slots(const host_list& hosts);

namespace detail {

inline constexpr std::size_t max_hosts = 1 << 16;
inline constexpr int max_slots = 1 << 20;

/// Throws `errc::bad_input` unless the names are valid and distinct, and the slots are within the limits.
void check_hosts(const host_list& hosts);

}  // namespace detail
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/host.ipp>
#endif
