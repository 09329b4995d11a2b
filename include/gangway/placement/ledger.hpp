#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/placement.hpp>
#include <gangway/placement/placement_group.hpp>
#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

/// Reserves placement groups on a set of nodes, without a job. Every call is thread-safe, and returns only after
/// placing all groups that fit. Destroying the ledger removes its groups.
class ledger {
 public:
  ledger();
  ledger(const ledger&) = delete;
  ledger& operator=(const ledger&) = delete;
  ~ledger();

  void add_node(node host);

  /// Reschedules the groups that had a bundle there. Throws `errc::out_of_range` if there is no such node.
  void remove_node(const std::string& name);

  /// The resources of a node that no group has reserved.
  resource_map available(const std::string& name) const;

  /// A group that does not fit is queued. Throws `errc::invalid_argument` for an invalid request or a name in use.
  placement_handle create(const placement_request& request);
  placement_handle create_slices(const slice_request& request);

  /// Throws `errc::out_of_range` if no group has that name.
  placement_group find(const std::string& name) const;

 private:
  struct state;

  std::shared_ptr<state> state_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/ledger.ipp>
#endif
