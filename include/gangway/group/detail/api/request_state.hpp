#pragma once

#include <memory>
#include <utility>

#include <gangway/group/detail/api/topology.hpp>
#include <gangway/group/detail/progress/waiter.hpp>

namespace gangway::detail {

/// What a `request` owns: a non-blocking operation, and all that it needs to outlive its group.
struct request_state {
  request_state(std::shared_ptr<detail::waiter> its_waiter, std::shared_ptr<const topology> its_group)
      : waiter{std::move(its_waiter)}, group{std::move(its_group)} {}

  std::shared_ptr<detail::waiter> waiter;
  std::shared_ptr<const topology> group;
  operation call;
};

}  // namespace gangway::detail
