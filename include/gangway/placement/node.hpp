#pragma once

#include <map>
#include <set>
#include <string>

namespace gangway {

/// Amounts by name: "CPU", "GPU", "memory" in bytes, or anything else. They count in steps of 0.0001.
using resource_map = std::map<std::string, double>;

/// A node's labels, or a selector: what each key must be, as `v`, `!v`, `in(a,b)` or `!in(a,b)`.
using label_map = std::map<std::string, std::string>;

/// A host, as placement sees it.
struct node {
  std::string name;
  resource_map resources;
  label_map labels;
  /// Resources that are tracked device by device, besides those of the known vendors.
  std::set<std::string> shared_devices;
  std::set<std::string> whole_devices;  ///< The same, for kinds that cannot be shared.
};

}  // namespace gangway
