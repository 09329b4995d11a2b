#pragma once

#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/intel_gpu.hpp>

namespace gangway::detail::probing {

struct intel_card {
  std::string model;
  int tiles = 1;
};

/// The models are named as in Intel's compute-runtime.
inline intel_card intel_card_of(unsigned pci_id) {
  if (pci_id == 0x0bd4) return {"Intel-GPU-Max-1550VG", 2};
  if (pci_id == 0x0bd5 || pci_id == 0x0bd6) return {"Intel-GPU-Max-1550", 2};
  if (pci_id == 0x0b69) return {"Intel-GPU-Max-1450", 2};
  if (pci_id == 0x0bd7 || pci_id == 0x0bd8) return {"Intel-GPU-Max-1350", 2};
  if (pci_id == 0x0b6e) return {"Intel-GPU-Max-1100C"};
  if (pci_id >= 0x0bd9 && pci_id <= 0x0bdb) return {"Intel-GPU-Max-1100"};
  if (pci_id == 0x56c0) return {"Intel-GPU-Flex-170"};
  if (pci_id == 0x56c1) return {"Intel-GPU-Flex-140"};
  if (pci_id == 0x56a0) return {"Intel-Arc-A770"};
  return {fmt::format("Intel-GPU-{:#06x}", pci_id), pci_id == 0x0bd0 ? 2 : 1};  // That Max card has no name.
}

/// Integrated graphics always have this PCI address.
inline bool is_integrated(const path& pci) {
  std::error_code not_a_link;
  return std::filesystem::read_symlink(pci, not_a_link).filename() == "0000:00:02.0";
}

}  // namespace gangway::detail::probing

namespace gangway::probe {

GANGWAY_INLINE inventory intel_gpu::detect(const probe_context& context) {
  namespace probing = detail::probing;
  const bool whole_cards = context.variable("ZE_FLAT_DEVICE_HIERARCHY") == "COMPOSITE";
  std::vector<device> gpus;
  std::vector<std::string> warnings;
  for (const auto& [number, node] : probing::numbered_entries(context.root / "sys/class/drm", "renderD")) {
    const auto pci = node / "device";
    if (probing::read_hex_attribute(pci / "vendor") != 0x8086 || probing::is_integrated(pci)) continue;
    const std::string render_node = node.filename();
    if (!probing::can_open_render_node(context.root, render_node, warnings)) continue;
    const auto card = probing::intel_card_of(probing::read_hex_attribute(pci / "device"));
    for (int tile = 0; tile < (whole_cards ? 1 : card.tiles); ++tile) {
      gpus.push_back(probing::with_numa_info({.id = std::to_string(gpus.size()), .model = card.model}, pci));
      gpus.back().hardware_id = whole_cards || card.tiles == 1 ? render_node : fmt::format("{}.{}", render_node, tile);
    }
  }
  return probing::make_inventory(probing::intel_pool(), std::move(gpus), std::move(warnings));
}

}  // namespace gangway::probe
