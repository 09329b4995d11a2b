#pragma once

#include <gangway/placement/detail/placement_file.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE placement_file::placement_file(const json_value& document) {
  for (const json_value& each : document["nodes"].items()) {
    const auto labels = each.setting("labels");
    nodes.push_back({each["name"].text(), amounts_in(each["resources"]), labels ? labels_in(*labels) : label_map{}});
  }
  for (const json_value& each : document["bundles"].items()) request.bundles.push_back(amounts_in(each));
  if (const auto given = document.setting("strategy")) request.strategy = parse_strategy(given->text());
  if (const auto given = document.setting("search_budget")) request.search_budget = given->integer(0);
  if (const auto given = document.setting("selectors"); given && !given->is_null()) {
    for (const json_value& each : given->items()) request.selectors.push_back(labels_in(each));
  }
}

GANGWAY_INLINE resource_map placement_file::amounts_in(const json_value& object) {
  resource_map amounts;
  for (const auto& [name, amount] : object.members()) {
    if (!amounts.emplace(name, amount.number()).second) amount.reject("is given twice");
  }
  return amounts;
}

GANGWAY_INLINE label_map placement_file::labels_in(const json_value& object) {
  label_map labels;
  if (object.is_null()) return labels;
  for (const auto& [key, value] : object.members()) {
    if (!labels.emplace(key, value.text()).second) value.reject("is given twice");
  }
  return labels;
}

}  // namespace gangway::detail::placing
