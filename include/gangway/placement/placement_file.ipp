#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/placement/placement_file.hpp>

namespace gangway::detail::placing {

inline resource_map read_resources(const json_value& object) {
  resource_map amounts;
  for (const auto& [name, amount] : object.members()) {
    if (!amounts.emplace(name, amount.number()).second) amount.reject("is given twice");
  }
  return amounts;
}

inline label_map read_labels(const json_value& object) {
  label_map labels;
  if (object.is_null()) return labels;
  for (const auto& [key, value] : object.members()) {
    if (!labels.emplace(key, value.text()).second) value.reject("is given twice");
  }
  return labels;
}

inline placement_request read_request(const json_value& document) {
  placement_request request;
  for (const json_value& each : document["bundles"].items()) request.bundles.push_back(read_resources(each));
  if (const auto given = document.setting("strategy")) request.strategy = parse_strategy(given->text());
  if (const auto given = document.setting("search_budget")) request.search_budget = given->integer(0);
  if (const auto given = document.setting("selectors"); given && !given->is_null()) {
    for (const json_value& each : given->items()) request.selectors.push_back(read_labels(each));
  }
  return request;
}

inline std::vector<node> read_nodes(const json_value& document) {
  std::vector<node> nodes;
  for (const json_value& each : document["nodes"].items()) {
    const auto labels = each.setting("labels");
    nodes.push_back(
        {each["name"].text(), read_resources(each["resources"]), labels ? read_labels(*labels) : label_map{}});
  }
  return nodes;
}

}  // namespace gangway::detail::placing

namespace gangway {

GANGWAY_INLINE placement_file read_placement_file(const std::filesystem::path& file) {
  try {
    const auto document = detail::json_value::load(file);
    return {detail::placing::read_nodes(document), detail::placing::read_request(document)};
  } catch (const error& failure) {
    if (failure.code() != errc::invalid_argument) throw;
    detail::fail(errc::bad_input, "{}: {}", file.string(), failure.what());
  }
}

}  // namespace gangway
