#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/detail/visibility_syntax.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway::detail::probing {

/// Applies the visibility variables (`CUDA_VISIBLE_DEVICES` and the like) to a pool: keeps the devices that they list,
/// in that order.
class visibility_filter {
 public:
  /// If the device count was `configured`, listed devices are accepted even if they were not detected.
  visibility_filter(device_pool& pool, bool configured, std::vector<std::string>& warnings);

  /// Returns the variables that were set, with their values, for error messages.
  std::string apply(const probe_context& context);

 private:
  /// In a second variable, such as HIP's after ROCr's, numbers index the devices that the first one kept.
  bool is_second_layer() const { return !applied_.empty(); }

  const device* find(const std::string& name) const;

  void narrow(const visibility_variable& given, const device_names& listed);

  /// Rejects a device that is listed twice. A key ends in a dot, so a device's key is a prefix only of its tiles' keys.
  static void claim(const visibility_variable& given, const std::string& key, device_names& taken);

  device_pool& pool_;
  bool configured_;
  std::vector<std::string>& warnings_;
  std::string applied_;
};

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/visibility_filter.ipp>
#endif
