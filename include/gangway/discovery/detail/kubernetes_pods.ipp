#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/kubernetes_pods.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::optional<json_value> field_at(json_value object, std::initializer_list<std::string_view> path) {
  for (const std::string_view key : path) {
    const auto inner = object.find(key);
    if (!inner || inner->is_null()) return std::nullopt;
    object = *inner;
  }
  return object;
}

GANGWAY_INLINE std::string text_at(const json_value& object, std::initializer_list<std::string_view> path) {
  const auto found = field_at(object, path);
  return found ? found->text() : "";
}

GANGWAY_INLINE std::vector<json_value> items_at(const json_value& object,
                                                std::initializer_list<std::string_view> path) {
  const auto found = field_at(object, path);
  return found ? found->items() : std::vector<json_value>{};
}

/// Indexed Jobs and StatefulSets both end a pod's host name with a dash and its index.
inline std::optional<int> pod_index_in(std::string_view host_name) {
  const auto dash = host_name.rfind('-');
  return dash == std::string_view::npos ? std::nullopt : parse_integer<int>(host_name.substr(dash + 1));
}

/// A slice inherits the labels of its service.
inline std::optional<int> slots_label_of(const json_value& object) {
  const auto label = field_at(object, {"metadata", "labels", "gangway/slots"});
  if (!label) return std::nullopt;
  const auto slots = parse_integer<int>(label->text());
  if (!slots || *slots < 0 || *slots > max_slots) {
    fail(errc::bad_input, "the label gangway/slots of {} should be a number from 0 to {}, but is {}",
         text_at(object, {"metadata", "name"}), max_slots, excerpt(label->text()));
  }
  return slots;
}

GANGWAY_INLINE std::vector<pod> pods_in_pod(const json_value& object) {
  const std::string phase = text_at(object, {"status", "phase"});
  pod found{
      .name = object["metadata"]["name"].text(),
      .uid = text_at(object, {"metadata", "uid"}),
      .index = pod_index_in(text_at(object, {"spec", "hostname"})),
      .slots = slots_label_of(object),
      .terminating = field_at(object, {"metadata", "deletionTimestamp"}) || phase == "Succeeded" || phase == "Failed"};
  for (const json_value& each : items_at(object, {"status", "podIPs"})) found.addresses.push_back(each["ip"].text());
  return {found};
}

GANGWAY_INLINE std::vector<pod> pods_in_slice(const json_value& slice) {
  if (text_at(slice, {"addressType"}) == "FQDN") return {};
  std::vector<pod> pods;
  const auto slots = slots_label_of(slice);
  for (const json_value& endpoint : items_at(slice, {"endpoints"})) {
    const auto addresses = items_at(endpoint, {"addresses"});
    if (addresses.empty()) continue;
    const std::string address = addresses.front().text();  // The API gives no meaning to the others.
    const std::string name = text_at(endpoint, {"targetRef", "name"});
    const auto condition = field_at(endpoint, {"conditions", "terminating"});
    pods.push_back({.name = name.empty() ? address : name,
                    .uid = text_at(endpoint, {"targetRef", "uid"}),
                    .index = pod_index_in(text_at(endpoint, {"hostname"})),
                    .slots = slots,
                    .addresses = {address},
                    .terminating = condition && condition->boolean()});
  }
  return pods;
}

}  // namespace gangway::detail
