#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::discovery {

/// A list of hosts that never changes.
class fixed {
 public:
  explicit fixed(host_list hosts);

  /// From a list such as `a:2,b:4`. A host without a number has `default_slots`, or else one slot for each mention.
  explicit fixed(std::string_view list, std::optional<int> default_slots = std::nullopt);

  host_list discover(deadline until) const;

 private:
  host_list hosts_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/fixed.ipp>
#endif
