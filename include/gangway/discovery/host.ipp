#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway {

GANGWAY_INLINE std::int64_t total_slots(const host_list& hosts) {
  std::int64_t total = 0;
  for (const host& each : hosts) total += each.slots;
  return total;
}

}  // namespace gangway

namespace gangway::detail {

GANGWAY_INLINE void check_hosts(const host_list& hosts) {
  std::unordered_set<std::string> seen;
  for (const auto& [name, slots] : hosts) {
    if (!is_host_name(name)) fail(errc::bad_input, "{} is not a host name", excerpt(name));
    if (slots < 0) fail(errc::bad_input, "host {} has {} slots", name, slots);
    if (!seen.insert(lower_case(name)).second) fail(errc::bad_input, "host {} is listed twice", name);
  }
  if (const auto total = total_slots(hosts); total > max_slots) {
    fail(errc::bad_input, "the hosts have {} slots, which is over the limit of {}", total, max_slots);
  }
}

}  // namespace gangway::detail
