#pragma once

#include <map>
#include <set>
#include <string>

namespace gangway {

/// Amounts by resource name: "CPU", "GPU", "memory" in bytes, or a custom name. The resolution is 0.0001.
using resource_map = std::map<std::string, double>;

/// A node's labels, or a label selector, which maps each key to a condition: `v`, `!v`, `in(a,b)` or `!in(a,b)`.
using label_map = std::map<std::string, std::string>;

/// A host on which bundles can be placed.
struct node {
  std::string name;
  resource_map resources;
  label_map labels;
  /// Custom resources that are tracked per device, as GPUs are. Bundles may share one such device.
  std::set<std::string> shared_devices;
  /// Custom resources that are tracked per device, and whose devices cannot be shared.
  std::set<std::string> whole_devices;
};

}  // namespace gangway
