// The control messages, and parts of messages, that only a job with resources uses.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include <gangway/elastic/detail/protocol/wire_error.hpp>
#include <gangway/elastic/worker_placement.hpp>
#include <gangway/placement/placement.hpp>

namespace gangway::detail::control {

/// What the driver knows of a host's devices of one kind.
struct pool_summary {
  std::string kind;
  std::vector<std::string> ids;
  bool is_confined = false;  ///< A worker sees only the devices that are made visible to it.
  bool is_sorted = false;    ///< It sees them in the host's order, not in the order in which they are listed.
  /// Each device's name within its machine, which every agent there gives it. Empty for a simulated host's device.
  std::vector<std::string> identities;
  auto fields() { return std::tie(kind, ids, is_confined, is_sorted, identities); }
};

/// The resources that an agent's probe found on its host.
struct host_inventory {
  node offer;
  std::vector<pool_summary> pools;
  std::vector<std::string> warnings;
  std::string refusal;    ///< If not empty, why the host cannot be used.
  std::string machine;    ///< The kernel's boot ID. Empty if unknown.
  std::string container;  ///< Equal for agents of one machine that have the same CPUs and memory. Empty if simulated.
  bool holds_devices = false;                         ///< The agent takes `device_holds`.
  std::map<std::string, std::vector<int>> contended;  ///< The devices that other jobs hold, by kind.
  auto fields() { return std::tie(offer, pools, warnings, refusal, machine, container, holds_devices, contended); }
};

/// From the driver: all the devices that the job holds on a host from now on. The agent answers each with the devices
/// that other jobs held first.
struct device_holds {
  std::map<std::string, std::vector<int>> devices;
  auto fields() { return std::tie(devices); }
};

/// The devices and environment variables that a worker is started with.
struct device_assignment {
  std::map<std::string, std::vector<int>> visible;  ///< Device indices by kind. Other kinds are hidden.
  std::vector<worker_device> devices;
  std::map<std::string, std::string> variables;
  bool pins_cpus = false;
  auto fields() { return std::tie(visible, devices, variables, pins_cpus); }
};

/// The first message from a `placement_client`.
struct client_hello {
  std::map<std::uint64_t, bool> groups;  ///< What it watched under an earlier driver. True if a group ends with it.
  auto fields() { return std::tie(groups); }
};

/// Creates a placement group, or finds one by name. The driver answers each request, in order, with a
/// `create_group_reply`.
struct create_group_request {
  std::variant<placement_request, slice_request, std::string> what;
  auto fields() { return std::tie(what); }
};

/// From the driver, whenever a placement group's status changes.
struct group_update {
  std::uint64_t group = 0;
  placement_status status;
  auto fields() { return std::tie(group, status); }
};

struct create_group_reply {
  std::optional<wire_error> refusal;
  group_update group;
  bool is_owned = false;  ///< The group ends with this client.
  auto fields() { return std::tie(refusal, group, is_owned); }
};

struct remove_group_request {
  std::uint64_t group = 0;
  auto fields() { return std::tie(group); }
};

}  // namespace gangway::detail::control
