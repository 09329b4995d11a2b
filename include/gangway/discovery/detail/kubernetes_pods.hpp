#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/discovery/host.hpp>

// What Pods and EndpointSlices say about pods. Readiness is left out: it lags, it drops when a node merely loses the
// control plane, and a host is not used before it has joined anyway.
namespace gangway::detail {

struct pod {
  std::string name;  ///< Unlike its index and its host name, this is not shared with its replacement.
  std::optional<int> index, slots;
  std::vector<std::string> addresses;
  bool ending = false;
};

std::string text_at(const json_value& object, std::initializer_list<std::string_view> path);

std::vector<json_value> items_at(const json_value& object, std::initializer_list<std::string_view> path);

std::vector<pod> pods_in_pod(const json_value& object);

std::vector<pod> pods_in_slice(const json_value& slice);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/kubernetes_pods.ipp>
#endif
