#pragma once

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/group/detail/api/bootstrap.hpp>
#include <gangway/group/membership.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/store/store.hpp>

namespace gangway {

/// Joins a group, and returns once all its members have. They find each other through `store`, which is not used again.
template <store_policy Store>
process_group form_group(any_transport transport, const membership& self, Store& store) {
  return detail::private_access::make<process_group>(detail::formation{transport, self}.join(store));
}

template <transport_policy Transport, store_policy Store>
process_group form_group(const membership& self, Store& store) {
  return form_group(any_transport::of<Transport>(), self, store);
}

}  // namespace gangway
