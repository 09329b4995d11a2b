#pragma once

#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/placement_spec.hpp>
#include <gangway/placement/detail/ledger/ledger_machine.hpp>

namespace gangway::detail::control {

/// The resources that one worker has in the ledger, from its scheduling until its process exits.
struct allocation {
  std::string host;
  placing::lease lease;
  std::size_t bundle = 0;  ///< Its index in the role's placement group, if there is one.
};

/// Allocates resources for one role's workers: from the role's placement group, or else in one bundle per worker.
class role_allocator {
 public:
  role_allocator(placing::ledger_machine& groups, const role& config) : groups_{groups}, spec_{config} {}

  bool is_grouped() const { return spec_.is_grouped(); }
  int group_size() const {
    return std::accumulate(spec_.workers_per_bundle.begin(), spec_.workers_per_bundle.end(), 0);
  }
  const std::optional<slice_request>& slices() const { return spec_.slices; }

  /// 0 until `reserve` is called.
  placing::group_id group_id() const { return group_; }
  const placing::reservation* group() const { return groups_.find(group_); }

  /// Creates the role's placement group, if it needs one and has none yet.
  void reserve();

  /// These two rebuild what an earlier driver had: first the group, and then each worker's part. A worker whose bundle
  /// has moved on gets one of its own.
  void restore_group(placing::group_id id, const placement_status& status);
  allocation restore_allocation(const std::string& host, std::size_t bundle, placing::device_map devices);

  /// Allocates for as many workers as fit in `view`, up to `most`, or for none if fewer than `least` fit. `existing`
  /// counts the role's current workers by node.
  std::vector<allocation> allocate(const std::vector<placing::node_resources>& view, const std::vector<int>& existing,
                                   std::size_t least, std::size_t most);

  /// Whether `count` more workers would fit in `view`, or why not. Allocates nothing.
  placing::solution dry_run(const std::vector<placing::node_resources>& view, const std::vector<int>& existing,
                            std::size_t count) const;

 private:
  static std::size_t free_slots(const std::vector<placing::node_resources>& view);

  placing::reservation new_group() const;

  placing::validated_request request_for(std::size_t count) const;

  std::vector<allocation> allocate_in_group(const std::vector<placing::node_resources>& view, std::size_t most);

  placing::ledger_machine& groups_;
  placement_spec spec_;
  placing::group_id group_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/role_allocator.ipp>
#endif
