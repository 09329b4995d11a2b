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

/// Some of an order's bundles and the nodes, as tables of numbers, with the pieces that lie on each node so far.
class puzzle {
 public:
  /// Bundles that ask for the same.
  struct piece {
    const order::wish* wish = nullptr;
    std::vector<units> need;  ///< By resource.
    std::vector<std::size_t> bundles;
  };

  struct resource {
    std::string name;
    wide_units total = 0;                             ///< What the bundles need.
    units least = std::numeric_limits<units>::max();  ///< The smallest need above zero.
    units most = 0;
    bool has_shares = false;

    /// With shares of unequal sizes, no single number tells what still fits on a node's devices.
    bool needs_dealing() const { return has_shares && least != most; }
  };

  /// `held` counts, by node, the bundles of the same group that are there already. It may be empty.
  puzzle(const std::vector<stock>& given, const order& whole, std::span<const std::size_t> bundles,
         std::vector<int> already_held);

  const std::vector<stock>& nodes;
  const order& request;
  std::vector<int> held;
  std::vector<piece> pieces;
  std::vector<resource> resources;
  effort budget;

  std::span<const units> free(std::size_t node) const { return {&free_[node * resources.size()], resources.size()}; }
  const std::vector<const piece*>& lying_on(std::size_t node) const { return lying_[node]; }
  int load(std::size_t node) const { return held[node] + static_cast<int>(lying_[node].size()); }
  bool has_dealing() const { return has_dealing_; }
  const std::vector<std::vector<bool>>& accepted() const { return accepted_; }
  bool accepts(const piece& what, std::size_t node) const { return accepted_[what.wish->selector][node]; }

  bool fits(const piece& what, std::size_t node);

  /// At most this many of a piece fit on a node.
  units copies(const piece& what, std::size_t node);

  void put(const piece& what, std::size_t node);

  void lift(const piece& what, std::size_t node);

 private:
  void sort_into_pieces(std::span<const std::size_t> bundles);

  void select(std::size_t selector);

  /// Leaves out the remains of devices that no bundle here could use.
  static units usable(const pool* from, const resource& kind);

  bool fits_devices(const piece& what, std::size_t node);

  std::vector<units> free_;                  ///< By node and resource.
  std::vector<std::vector<bool>> accepted_;  ///< By selector and node.
  std::vector<std::vector<const piece*>> lying_;
  bool has_dealing_ = false;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/solver/problem.ipp>
#endif
