#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/detail/variable_grammar.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway::detail::probing {

/// Narrows a pool to the devices that its vendor's variables leave, in their order.
class visibility {
 public:
  /// A pool whose size is `configured` takes the variable's word for devices that were not detected.
  visibility(device_pool& pool, bool configured, std::vector<std::string>& warnings);

  /// Gives the variables that were set, for messages.
  std::string apply(const probe_context& context);

 private:
  /// In a second variable, numbers are positions in what the first left.
  bool is_second_layer() const { return !applied_.empty(); }

  const device* find(const std::string& name) const;

  void narrow(const setting& given, const names& listed);

  /// A key ends in a dot, so that a device's is a prefix of its tiles' and of nothing else.
  static void claim(const setting& given, const std::string& key, names& taken);

  device_pool& pool_;
  bool configured_;
  std::vector<std::string>& warnings_;
  std::string applied_;
};

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/visibility.ipp>
#endif
