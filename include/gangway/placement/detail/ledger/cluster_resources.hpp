#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway::detail::placing {

/// Counts from 1, and is never reused.
using reserved_bundle_id = std::uint64_t;

/// The resources that one bundle has reserved on its node.
struct reserved_bundle {
  std::string node;
  unit_map amounts;
  device_map devices;
  node_resources unleased;  ///< The part that no worker has leased.
  int leases = 0;
  bool is_owned = true;  ///< By a placement group. If false, it is freed when its last lease ends.
};

/// The part of a reserved bundle that one worker uses.
struct lease {
  reserved_bundle_id from = 0;
  unit_map amounts;
  device_map devices;
};

/// Tracks the nodes and everything that is reserved on them. A worker's resources stay reserved until its lease ends,
/// so a device is never reassigned while a process may still be using it.
class cluster_resources {
 public:
  /// What each node has free now, and would have with nothing reserved. Both are indexed by position.
  const std::vector<node_resources>& free() const { return free_; }
  const std::vector<node_resources>& idle() const { return idle_; }

  /// Increases when a node is added, removed, resized, closed or reopened.
  std::uint64_t nodes_version() const { return nodes_version_; }
  /// Increases whenever resources may have become free.
  std::uint64_t capacity_version() const { return capacity_version_; }

  bool has(const std::string& name) const { return positions_.contains(name); }
  std::size_t position_of(const std::string& name) const { return positions_.at(name); }

  /// Among equally good nodes, the solver prefers the earlier position.
  void add(node host) { add(std::move(host), nodes_.size()); }
  void add(node host, std::size_t position);

  /// Also drops the bundles that are reserved on the node.
  void remove(const std::string& name);

  /// A closed (cordoned) node gets no new bundles.
  void set_closed(const std::string& name, bool is_closed);

  /// Changes a node's capacity of a resource that is not tracked per device.
  void resize(const std::string& name, const std::string& resource, units amount);

  /// Says which of a node's devices are not its own to give out, and which are `node_resources::contended`. A device
  /// must not be `withheld` while it is reserved.
  void restrict_devices(const std::string& name, const device_map& withheld, device_map contended);

  reserved_bundle_id reserve(std::size_t node, const unit_map& amounts, device_map devices);

  /// Null once the bundle has been freed, or its node removed.
  const reserved_bundle* find(reserved_bundle_id id) const;

  /// Frees the bundle, as soon as its last lease has ended.
  void release(reserved_bundle_id id);

  /// Empty if the bundle does not have that much left.
  std::optional<lease> acquire_lease(reserved_bundle_id id, const unit_map& amounts);

  /// The same for a lease whose devices are given. Empty if the bundle does not have them left.
  std::optional<lease> restore_lease(lease wanted);

  void end_lease(const lease& ended);

  /// What will be free once the leases on bundles that have been released have ended.
  std::vector<node_resources> free_soon() const;

 private:
  void renumber_from(std::size_t first);

  void on_nodes_changed();

  void free_if_unused(std::map<reserved_bundle_id, reserved_bundle>::iterator entry);

  std::vector<std::unique_ptr<node>> nodes_;
  std::vector<node_resources> free_, idle_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::map<reserved_bundle_id, reserved_bundle> bundles_;
  reserved_bundle_id last_id_ = 0;
  std::uint64_t nodes_version_ = 1, capacity_version_ = 0;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/ledger/cluster_resources.ipp>
#endif
