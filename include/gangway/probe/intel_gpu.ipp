#pragma once

#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/intel_gpu.hpp>

namespace gangway::detail::probing {

struct intel_card {
  std::string model;
  int tiles = 1;
};

inline intel_card intel_card_of(unsigned pci_id) {
  if (pci_id == 0x0bd5 || pci_id == 0x0bd6) return {"Intel-GPU-Max-1550", 2};
  if (pci_id >= 0x0bd9 && pci_id <= 0x0bdb) return {"Intel-GPU-Max-1100"};
  if (pci_id == 0x56c0) return {"Intel-GPU-Flex-170"};
  if (pci_id == 0x56c1) return {"Intel-GPU-Flex-140"};
  if (pci_id == 0x56a0) return {"Intel-Arc-A770"};
  return {fmt::format("Intel-GPU-{:#06x}", pci_id)};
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
  for (const auto& [number, node] : probing::numbered_entries(context.root / "sys/class/drm", "renderD")) {
    const auto pci = node / "device";
    if (probing::read_hex_attribute(pci / "vendor") != 0x8086 || probing::is_integrated(pci)) continue;
    if (!probing::file_exists(context.root / "dev/dri" / node.filename())) continue;  // Not given to this container.
    const auto card = probing::intel_card_of(probing::read_hex_attribute(pci / "device"));
    for (int tile = 0; tile < (whole_cards ? 1 : card.tiles); ++tile) {
      gpus.push_back(probing::with_numa_info({.id = std::to_string(gpus.size()), .model = card.model}, pci));
    }
  }
  return probing::make_inventory(probing::intel_pool(), std::move(gpus));
}

}  // namespace gangway::probe
