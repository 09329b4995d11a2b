#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/placement/placement_json.hpp>

namespace gangway {

GANGWAY_INLINE std::string to_json(const placement& result) {
  constexpr std::array<std::string_view, 4> outcome_names{"placed", "busy", "never", "budget_spent"};
  detail::json_object document;
  document.add("placed", result.placed()).add("outcome", outcome_names.at(static_cast<std::size_t>(result.outcome)));
  if (!result.placed()) return document.add("reason", result.reason).json;
  document.add("bundle_nodes", detail::json_array(result.bundles, &placed_bundle::node));
  return document.add("bundle_devices", detail::json_array(result.bundles, &placed_bundle::devices)).json;
}

}  // namespace gangway
