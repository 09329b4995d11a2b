#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/probe/amd.hpp>
#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>

namespace gangway::detail::probing {

inline std::string amd_model(std::uint64_t pci_id) {
  const std::map<std::uint64_t, const char*> instinct{
      {0x66a1, "MI50"},   {0x738c, "MI100"},      {0x7408, "MI250X"},     {0x740c, "MI250X-MI250"},
      {0x740f, "MI210"},  {0x74a0, "MI300A"},     {0x74a1, "MI300X-OAM"}, {0x74a9, "MI300X-HF"},
      {0x74a2, "MI308X"}, {0x74a5, "MI325X-OAM"}, {0x75a0, "MI350X-OAM"}, {0x75a3, "MI355X-OAM"}};
  const auto known = instinct.find(pci_id);
  return known != instinct.end() ? fmt::format("AMD-Instinct-{}", known->second) : fmt::format("AMD-{:#06x}", pci_id);
}

inline std::uint64_t kfd_number(const std::string& properties, std::string_view key) {
  return parse_integer<std::uint64_t>(field(properties, key)).value_or(0);
}

}  // namespace gangway::detail::probing

namespace gangway::probe {

GANGWAY_INLINE inventory amd::detect(const probe_context& context) {
  namespace probing = detail::probing;
  std::vector<device> gpus;
  std::vector<std::string> warnings;
  std::map<std::string, int> alias_count;
  for (const auto& [number, node] : probing::numbered_entries(context.root / "sys/class/kfd/kfd/topology/nodes", "")) {
    // ROCm does not number a GPU whose properties it cannot read, or whose render node it cannot open.
    const std::string properties = probing::read_attribute(node / "properties");
    const auto property = [&](const char* key) { return probing::kfd_number(properties, key); };
    if (property("simd_count") == 0) continue;
    device gpu{.id = std::to_string(gpus.size()), .model = probing::amd_model(property("device_id"))};
    if (const auto minor = property("drm_render_minor"); minor != 0) {  // Old drivers do not report it.
      gpu.hardware_id = fmt::format("renderD{}", minor);
      if (!probing::can_open_render_node(context.root, gpu.hardware_id, warnings)) continue;
    }
    if (property("unique_id") != 0) gpu.alias = fmt::format("GPU-{:016x}", property("unique_id"));
    ++alias_count[gpu.alias];
    gpu.memory_bytes = static_cast<std::int64_t>(
        probing::kfd_number(probing::read_attribute(node / "mem_banks/0/properties"), "size_in_bytes"));
    const auto domain = static_cast<unsigned>(property("domain"));
    const auto location = static_cast<unsigned>(property("location_id"));
    gpus.push_back(
        probing::with_numa_info(gpu, probing::pci_folder(context.root, domain, location >> 8, (location >> 3) & 31)));
  }
  for (auto& gpu : gpus) {
    if (alias_count[gpu.alias] > 1) gpu.alias.clear();  // Ambiguous: a card's partitions all have its unique ID.
  }
  return probing::make_inventory(probing::amd_pool(), std::move(gpus), std::move(warnings));
}

}  // namespace gangway::probe
