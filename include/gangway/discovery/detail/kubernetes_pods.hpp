#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/discovery/host.hpp>

// Parses Pod and EndpointSlice objects. Readiness is ignored: it lags, it turns false when a node only loses the
// control plane, and a host is not used before it has joined anyway.
namespace gangway::detail {

struct pod {
  std::string name;  ///< A Job's next pod has another name, but a StatefulSet's has the same.
  std::string uid;   ///< Never reused. Empty if an endpoint does not give it.
  std::optional<int> index, slots;
  std::vector<std::string> addresses;
  bool terminating = false;
};

/// These return an empty value if the path is missing or null, which is how the API gives an empty field.
std::optional<json_value> field_at(json_value object, std::initializer_list<std::string_view> path);

std::string text_at(const json_value& object, std::initializer_list<std::string_view> path);

std::vector<json_value> items_at(const json_value& object, std::initializer_list<std::string_view> path);

std::vector<pod> pods_in_pod(const json_value& object);

std::vector<pod> pods_in_slice(const json_value& slice);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/kubernetes_pods.ipp>
#endif
