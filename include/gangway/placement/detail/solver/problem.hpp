#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>
#include <gangway/placement/detail/solver/assign_devices.hpp>

namespace gangway::detail::placing {

/// The solver's working state: the bundles to place and the nodes as dense tables, and the current partial arrangement.
class placement_problem {
 public:
  /// Bundles with identical resources and selector.
  struct bundle_class {
    const validated_request::bundle_spec* spec = nullptr;
    std::vector<units> need;  ///< By resource.
    std::vector<std::size_t> bundles;
  };

  struct resource {
    std::string name;
    wide_units total = 0;                             ///< The demand of all bundles.
    units least = std::numeric_limits<units>::max();  ///< The smallest demand above zero.
    units most = 0;
    bool has_shares = false;       ///< Some demand is fractional.
    bool needs_adjacency = false;  ///< Some demand is for several devices, which must be consecutive.

    /// With that, or with shares of unequal sizes, a node's free total does not say what fits on its devices.
    bool needs_bin_packing() const { return needs_adjacency || (has_shares && least != most); }
  };

  /// `already_held` counts, by node, the bundles of the same group that are already placed. It may be empty.
  placement_problem(const std::vector<node_resources>& given, const validated_request& whole,
                    std::span<const std::size_t> bundles, std::vector<int> already_held);

  const std::vector<node_resources>& nodes;
  const validated_request& request;
  std::vector<int> held;
  std::vector<bundle_class> bundle_classes;
  std::vector<resource> resources;
  search_budget budget;

  std::span<const units> free(std::size_t node) const { return {&free_[node * resources.size()], resources.size()}; }
  const std::vector<const bundle_class*>& placed_on(std::size_t node) const { return placed_[node]; }
  int load(std::size_t node) const { return held[node] + static_cast<int>(placed_[node].size()); }
  bool needs_bin_packing() const { return needs_bin_packing_; }
  const std::vector<std::vector<bool>>& accepted() const { return accepted_; }
  bool accepts(const bundle_class& demand, std::size_t node) const { return accepted_[demand.spec->selector][node]; }

  bool fits(const bundle_class& demand, std::size_t node);

  /// An upper bound on how many bundles of the class fit on the node.
  units copies(const bundle_class& demand, std::size_t node);

  void put(const bundle_class& demand, std::size_t node);

  void remove(const bundle_class& demand, std::size_t node);

 private:
  void classify_bundles(std::span<const std::size_t> bundles);

  void evaluate_selector(std::size_t selector);

  /// The free amount, without device fragments that are too small for any of the bundles.
  static units usable(const pool* from, const resource& kind);

  bool fits_devices(const bundle_class& demand, std::size_t node);

  std::vector<units> free_;                  ///< By node and resource.
  std::vector<std::vector<bool>> accepted_;  ///< By selector and node.
  std::vector<std::vector<const bundle_class*>> placed_;
  bool needs_bin_packing_ = false;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/problem.ipp>
#endif
