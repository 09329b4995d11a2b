#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/fixed_point.hpp>
#include <gangway/placement/node.hpp>

namespace gangway::detail::placing {

/// Device indices by resource name.
using device_map = std::map<std::string, std::vector<int>>;

/// The free amount of one resource on one node.
struct pool {
  std::string name;
  units free = 0;              ///< Negative if the node has shrunk below what is reserved.
  std::vector<units> devices;  ///< The free part of each device. Empty for a resource that is only counted.
  bool is_whole = false;       ///< The devices cannot be shared.
};

/// The free resources of one node, or of one reserved bundle that workers lease from.
struct node_resources {
  const node* info = nullptr;
  std::vector<pool> pools;
  bool is_closed = false;  ///< Cordoned: the node gets no new bundles.
  device_map contended;    ///< Devices that another job holds. The solver takes them only if it must.

  /// Validates the node, and returns it with everything free. The node must outlive the result.
  static node_resources of(const node& host);

  const pool* find(std::string_view name) const;

  void take(const unit_map& amounts, const device_map& devices) { add(amounts, devices, -1); }
  void give_back(const unit_map& amounts, const device_map& devices) { add(amounts, devices, 1); }

 private:
  static pool full_pool(const node& host, const std::string& name, double amount);

  void add(const unit_map& amounts, const device_map& devices, int sign);
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/model/node_resources.ipp>
#endif
