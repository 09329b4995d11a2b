#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <gangway/elastic/worker_placement.hpp>
#include <gangway/placement/placement.hpp>

// The parts of the protocol that only a job with resources uses.
namespace gangway::detail::control {

/// What the driver knows of a host's devices of one kind.
struct pool_summary {
  std::string kind;
  std::vector<std::string> ids;
  bool is_confined = false;  ///< A worker sees only those that it is shown.
  bool is_sorted = false;    ///< And sees them in the host's order, whatever order they are shown in.
  auto fields() { return std::tie(kind, ids, is_confined, is_sorted); }
};

/// What an agent's probe has found.
struct host_inventory {
  node offer;
  std::vector<pool_summary> pools;
  std::vector<std::string> warnings;
  std::string refusal;  ///< Why the host can offer nothing.
  auto fields() { return std::tie(offer, pools, warnings, refusal); }
};

/// What a worker is started with.
struct device_assignment {
  std::map<std::string, std::vector<int>> visible;  ///< By kind. It sees none of any other.
  std::vector<worker_device> devices;
  std::map<std::string, std::string> variables;
  bool pins_cpus = false;
  auto fields() { return std::tie(visible, devices, variables, pins_cpus); }
};

struct client_hello {};

/// Creates a group, or finds the one of a name. Each is answered, in order, by a `create_group_reply`.
struct create_group_request {
  std::variant<placement_request, slice_request, std::string> what;
  auto fields() { return std::tie(what); }
};

struct group_update {
  std::uint64_t group = 0;
  placement_status status;
  auto fields() { return std::tie(group, status); }
};

struct remove_group_request {
  std::uint64_t group = 0;
  auto fields() { return std::tie(group); }
};

inline auto fields_of(node& value) {
  return std::tie(value.name, value.resources, value.labels, value.shared_devices, value.whole_devices);
}
inline auto fields_of(worker_device& value) { return std::tie(value.kind, value.index, value.ordinal, value.id); }
inline auto fields_of(placed_bundle& value) { return std::tie(value.node, value.devices); }
inline auto fields_of(placement_status& value) {
  return std::tie(value.outcome, value.reason, value.bundles, value.state);
}
inline auto fields_of(placement_request& value) {
  return std::tie(value.bundles, value.strategy, value.selectors, value.name, value.detached, value.release_on_loss,
                  value.search_budget);
}
inline auto fields_of(slice_request& value) {
  return std::tie(value.generation, value.topology, value.slices, value.bundle, value.chips_per_host, value.name,
                  value.detached, value.release_on_loss);
}

}  // namespace gangway::detail::control
