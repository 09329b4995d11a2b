#pragma once

#include <numeric>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/bootstrap.hpp>
#include <gangway/group/form_group.hpp>

namespace gangway::detail {

GANGWAY_INLINE process_group join_group(any_transport transport, const membership& self, store_interface& store) {
  if (self.rank < 0 || self.rank >= self.size) {
    fail(errc::invalid_argument, "a group of {} has no rank {}", self.size, self.rank);
  }
  endpoint_use fresh{std::make_shared<endpoint>(open_transport(transport, self)), std::vector<int>(self.size)};
  std::iota(fresh.numbers.begin(), fresh.numbers.end(), 0);
  return private_access::make<process_group>(bootstrap{fresh, self}.join(store));
}

}  // namespace gangway::detail
