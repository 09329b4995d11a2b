#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/group/detail/api/store_interface.hpp>
#include <gangway/group/membership.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/store/store.hpp>

namespace gangway {
namespace detail {

process_group join_group(any_transport transport, const membership& self, store_interface& store);

}  // namespace detail

/// Joins a group, and returns once all its members have joined. They exchange addresses through `store`, which is not
/// used afterwards.
template <store_policy Store>
process_group form_group(any_transport transport, const membership& self, Store& store) {
  detail::store_adapter<Store> erased{store};
  return detail::join_group(transport, self, erased);
}

template <transport_policy Transport, store_policy Store>
process_group form_group(const membership& self, Store& store) {
  return form_group(any_transport::of<Transport>(), self, store);
}

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/form_group.ipp>
#endif
