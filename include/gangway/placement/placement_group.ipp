#pragma once

#include <gangway/placement/detail/ledger/group_status.hpp>
#include <gangway/placement/placement_group.hpp>

namespace gangway {

GANGWAY_INLINE const std::string& placement_group::name() const { return tracker_->name; }

GANGWAY_INLINE placement_status placement_group::status() const { return tracker_->status(); }

GANGWAY_INLINE std::shared_future<void> placement_group::ready() const { return tracker_->ready(); }

GANGWAY_INLINE bool placement_group::wait(deadline until) const {
  return tracker_->wait(until) == placement_state::created;
}

GANGWAY_INLINE void placement_group::remove() const { tracker_->remove(); }

}  // namespace gangway
