#pragma once

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/bootstrap.hpp>
#include <gangway/group/form_group.hpp>

namespace gangway::detail {

GANGWAY_INLINE process_group join_group(any_transport transport, const membership& self, store_interface& store) {
  if (self.rank < 0 || self.rank >= self.size) {
    fail(errc::invalid_argument, "a group of {} has no rank {}", self.size, self.rank);
  }
  const auto fresh = std::make_shared<endpoint>(open_transport(transport, self), self.size);
  return private_access::make<process_group>(bootstrap{fresh, self}.join(store));
}

}  // namespace gangway::detail
