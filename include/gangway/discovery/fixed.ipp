#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/host_parser.hpp>
#include <gangway/discovery/fixed.hpp>

namespace gangway::discovery {

GANGWAY_INLINE fixed::fixed(host_list hosts) : hosts_{std::move(hosts)} { detail::check_hosts(hosts_); }

GANGWAY_INLINE fixed::fixed(std::string_view list, std::optional<int> default_slots) {
  const auto source = "host list " + detail::excerpt(list);
  detail::host_list_builder hosts{detail::checked_default_slots(default_slots), detail::repeated_host::adds_a_slot};
  for (std::size_t start = 0, number = 1; start <= list.size(); ++number) {
    const auto item = list.substr(start, list.find(',', start) - start);
    hosts.add({detail::trim(item), fmt::format("{}, item {}", source, number)});
    start += item.size() + 1;
  }
  hosts_ = std::move(hosts).finish();
}

GANGWAY_INLINE host_list fixed::discover(deadline /*until*/) const { return hosts_; }

}  // namespace gangway::discovery
