#pragma once

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/bootstrap.hpp>
#include <gangway/group/form_group.hpp>

namespace gangway::detail {

GANGWAY_INLINE process_group join_group(any_transport transport, const membership& self, store_interface& store) {
  return private_access::make<process_group>(bootstrap{transport, self}.join(store));
}

}  // namespace gangway::detail
