#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/tpu.hpp>

namespace gangway::detail::probing {

/// Empty for anything but a TPU: the same vendor makes disks and network cards.
inline std::string tpu_model(const path& pci) {
  if (read_hex_attribute(pci / "vendor") != 0x1ae0) return {};
  switch (read_hex_attribute(pci / "device")) {
    case 0x27:
      return read_hex_attribute(pci / "subsystem_device") == 0x4e ? "TPU-V2" : "TPU-V3";
    case 0x5e:
      return "TPU-V4";
    case 0x62:
      return "TPU-V5P";
    case 0x63:
      return "TPU-V5LITEPOD";
    case 0x6f:
      return "TPU-V6E";
    case 0x76:
      return "TPU-V7X";
    default:
      return {};
  }
}

/// "TPU-V4" for "v4-16".
inline std::string tpu_model_of_pod(std::string_view pod_type) {
  std::string model{pod_type.substr(0, pod_type.find('-'))};
  for (char& letter : model) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return model.empty() ? model : "TPU-" + model;
}

inline std::vector<device> tpu_chips(const path& root, std::string_view pod_type) {
  std::vector<device> chips;
  const path bus = root / "sys/bus/pci/devices";
  for (std::set<std::string> slots; const auto& address : list_folder(bus)) {
    const auto model = tpu_model(bus / address);
    // A chip may have several PCI functions.
    if (model.empty() || !slots.insert(address.substr(0, address.rfind('.'))).second) continue;
    chips.push_back(
        with_numa_info({.id = std::to_string(chips.size()), .model = model, .hardware_id = address}, bus / address));
  }
  if (!chips.empty()) return chips;
  // A sandbox may hide the bus, so count /dev/accelN. Other vendors use /dev/accel/, and /dev/vfio could hold anything.
  for (const auto& [number, node] : numbered_entries(root / "dev", "accel")) {
    chips.push_back(
        {.id = std::to_string(chips.size()), .model = tpu_model_of_pod(pod_type), .hardware_id = node.filename()});
  }
  return chips;
}

/// Parses lines of the form `KEY: 'value'`.
inline std::map<std::string, std::string> read_tpu_env(std::string_view text) {
  std::map<std::string, std::string> values;
  for (const auto& line : lines_of(text, "tpu-env")) {
    const auto words = words_of(line.text, ":'\" \t");
    if (words.size() == 2) values.emplace(words[0], words[1]);
  }
  return values;
}

/// "2x2x2" for hosts laid out as "1,1,2" with chips laid out as "2,2,1". Empty if either is unknown.
inline std::string tpu_topology(std::string_view hosts, std::string_view chips, std::string_view pod_type) {
  const auto outer = expand_ranges(hosts, max_devices), inner = expand_ranges(chips, max_devices);
  if (!outer || !inner || outer->size() != 3 || inner->size() != 3) return {};
  const auto side = [&](int axis) { return (*outer)[axis] * (*inner)[axis]; };
  const bool cubic = pod_type.starts_with("v4") || pod_type.starts_with("v5p") || pod_type.starts_with("v7");
  return cubic || side(2) > 1 ? fmt::format("{}x{}x{}", side(0), side(1), side(2))
                              : fmt::format("{}x{}", side(0), side(1));
}

}  // namespace gangway::detail::probing

namespace gangway::probe {

GANGWAY_INLINE inventory tpu::detect(const probe_context& context) const {
  namespace probing = detail::probing;
  auto described = probing::read_tpu_env(tpu_env);
  const auto value = [&](const char* variable, const char* key) {
    return std::string{detail::trim(context.variable(variable).value_or(described[key]))};
  };
  std::string pod_type = value("TPU_ACCELERATOR_TYPE", "ACCELERATOR_TYPE");
  if (pod_type.starts_with("tpu")) pod_type.replace(0, 3, "v");
  described.emplace("TOPOLOGY",
                    probing::tpu_topology(described["HOST_BOUNDS"], described["CHIPS_PER_HOST_BOUNDS"], pod_type));
  inventory found = probing::make_inventory(probing::tpu_pool(), probing::tpu_chips(context.root, pod_type));
  found.labels = {{"gangway/tpu-slice-name", value("TPU_NAME", "NODE_ID")},
                  {"gangway/tpu-worker-id", value("TPU_WORKER_ID", "WORKER_ID")},
                  {"gangway/tpu-topology", value("TPU_TOPOLOGY", "TOPOLOGY")},
                  {"gangway/tpu-pod-type", pod_type}};
  std::erase_if(found.labels, [](const auto& label) { return label.second.empty(); });
  return found;
}

}  // namespace gangway::probe
