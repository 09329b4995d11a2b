#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway {

/// A machine, and how many workers it may run.
struct host {
  std::string name;  ///< A host name or an IP address, without brackets.
  int slots = 1;

  friend bool operator==(const host&, const host&) = default;
};

using host_list = std::vector<host>;

inline std::int64_t total_slots(const host_list& hosts) {
  std::int64_t total = 0;
  for (const host& each : hosts) total += each.slots;
  return total;
}

namespace detail {

inline constexpr std::size_t most_listed_hosts = 1 << 16;
inline constexpr int max_slots = 1 << 20;

/// Names reach the command lines of ssh and srun, so one that could pass for an option is no name.
inline bool is_host_name(std::string_view name) {
  return !name.empty() && name.size() <= 255 && name.front() != '-' &&
         lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-:%") == std::string::npos;
}

/// Holds a discovery policy's answer to its contract.
inline void check_hosts(const host_list& hosts) {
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

}  // namespace detail
}  // namespace gangway
