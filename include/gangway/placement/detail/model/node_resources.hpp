#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/fixed_point.hpp>
#include <gangway/placement/detail/model/label_selector.hpp>

namespace gangway::detail::placing {

using device_map = std::map<std::string, std::vector<int>>;

/// What is left of one resource.
struct pool {
  std::string name;
  units free = 0;              ///< Below zero where more is promised than there is.
  std::vector<units> devices;  ///< What is free of each. Empty for a resource that is only counted.
  bool is_whole = false;
};

/// What is left of one node, or of one bundle that workers draw on.
struct stock {
  const node* about = nullptr;
  std::vector<pool> pools;
  bool is_closed = false;  ///< Nothing new is put here.

  /// Checks the node, which must outlive the result.
  static stock of(const node& host);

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
