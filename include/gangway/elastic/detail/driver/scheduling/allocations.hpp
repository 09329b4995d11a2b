#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/role_allocator.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/placement/detail/ledger/cluster_resources.hpp>

namespace gangway::detail::control {

/// The driver's resource ledger: a node for each host whose agent has reported, and an allocation for each worker.
class allocations {
 public:
  explicit allocations(driver_state& job);
  allocations(const allocations&) = delete;
  allocations& operator=(const allocations&) = delete;

  placing::ledger_machine groups;

  const role_allocator& allocator_of(std::size_t role) const { return roles_[role]; }
  role_allocator& allocator_of(std::size_t role) { return roles_[role]; }
  const allocation& allocation_of(const worker_record& worker) const { return by_worker_.at(worker.id); }

  /// Throws if the host's resources are invalid. Nodes keep the order of `listed`, whichever agent reports first.
  void add_host(const std::string& name, node offer, const host_list& listed);

  void remove_host(const std::string& name);

  /// A host that is not eligible loses its placement groups' bundles at once. It keeps its workers until they leave.
  void update_host(const std::string& name, bool is_eligible, int slots);

  /// Places pending groups, frees what finished roles held, and asks each worker whose bundle is gone to leave.
  void reconcile();

  /// Allocates for up to `count` workers, avoiding the `excluded` hosts. A role without workers gets its whole minimum
  /// or nothing.
  std::vector<allocation> allocate(std::size_t role, std::int64_t count, const std::set<std::string>& excluded);

  void assign(const worker_record& worker, allocation taken) { by_worker_.emplace(worker.id, std::move(taken)); }
  void restore(const worker_record& worker, std::size_t bundle, placing::device_map devices);
  void deallocate(const allocation& taken) { groups.cluster.end_lease(taken.lease); }

  /// Frees a worker's allocation. If `no_replacement` and its role has no maximum, the resources stay reserved: nothing
  /// else would keep the scheduler from filling them.
  void unassign(const worker_record& worker, bool no_replacement);

  /// Sorts the workers of each role that has a placement group by bundle. `workers` must be sorted by role.
  void sort_by_bundle(std::vector<worker_record*>& workers) const;

  /// How many more workers a role needs to form a group.
  int missing(std::size_t role) const;

  /// Why a role that is below its minimum cannot be placed.
  placing::solution explain(std::size_t role) const;

  /// Whether a role that is below its minimum would fit if the other roles shrank to their minimum.
  bool fits_after_preemption(std::size_t role) const;

 private:
  static bool is_staying(const worker_record& worker) {
    return worker.stage < worker_stage::departing && !worker.leave_by;
  }

  int staying(std::size_t role) const;

  std::vector<int> workers_by_node(std::size_t role) const;

  /// Creates the role's placement group. If a client already uses its name, stops the job and returns false.
  bool reserve(std::size_t role);

  driver_state& job_;
  std::vector<role_allocator> roles_;
  std::map<worker_id, allocation> by_worker_;
  std::vector<std::vector<placing::reserved_bundle_id>>
      withheld_;  ///< By role: the resources of workers that are not replaced.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/allocations.ipp>
#endif
