#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/probe/detail/nvml.hpp>
#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/nvidia.hpp>

namespace gangway::detail::probing {

inline device nvidia_device(const nvml& library, nvml_handle handle, const path& pci) {
  device found{.id = library.text("nvmlDeviceGetUUID", handle), .model = library.text("nvmlDeviceGetName", handle)};
  found.hardware_id = found.id;
  if (nvml_memory memory{}; library.call("nvmlDeviceGetMemoryInfo", handle, &memory) == nvml::success) {
    found.memory_bytes = static_cast<std::int64_t>(memory.total);
  }
  return pci.empty() ? found : with_numa_info(found, pci);
}

/// The GPU itself or, in MIG mode, its instances.
inline std::vector<device> nvidia_devices_of(const nvml& library, unsigned index, const path& root) {
  nvml_handle gpu{};
  library.require("nvmlDeviceGetHandleByIndex_v2", index, &gpu);
  path pci;
  if (nvml_pci at{}; library.call("nvmlDeviceGetPciInfo_v3", gpu, &at) == nvml::success) {
    pci = pci_folder(root, at.domain, at.bus, at.slot);
  }
  unsigned mig = 0, after_reset = 0, max_instances = 0;
  if (library.call("nvmlDeviceGetMigMode", gpu, &mig, &after_reset) != nvml::success || mig == 0) {
    return {nvidia_device(library, gpu, pci)};
  }
  library.require("nvmlDeviceGetMaxMigDeviceCount", gpu, &max_instances);
  std::vector<device> instances;
  for (unsigned slot = 0; slot < max_instances; ++slot) {
    constexpr const char* function = "nvmlDeviceGetMigDeviceHandleByIndex";
    nvml_handle instance{};
    const int status = library.call(function, gpu, slot, &instance);
    // An empty slot answers with either, depending on the driver. NVIDIA's own go-nvlib skips both.
    if (status == nvml::not_found || status == nvml::invalid_argument) continue;
    library.check(function, status);
    instances.push_back(nvidia_device(library, instance, pci));
  }
  if (instances.empty()) fail(errc::unsupported, "it is in MIG mode but has no instances");
  return instances;
}

}  // namespace gangway::detail::probing

namespace gangway::probe {

GANGWAY_INLINE inventory nvidia::detect(const probe_context& context) const {
  namespace probing = detail::probing;
  // RTLD_NODELETE, because NVML's threads may outlive nvmlShutdown.
  const probing::loaded_library loaded{::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)};
  if (!loaded) {
    const std::string reason = ::dlerror();
    if (!probing::file_exists(context.root / "proc/driver/nvidia")) return {};
    detail::fail(errc::system, "the NVIDIA kernel module is loaded, but NVML cannot be loaded: {}", reason);
  }
  const probing::nvml session{loaded.get()};
  unsigned count = 0;
  session.require("nvmlDeviceGetCount_v2", &count);
  std::vector<device> devices;
  std::vector<std::string> warnings;
  for (unsigned index = 0; index < count; ++index) {
    try {
      auto parts = probing::nvidia_devices_of(session, index, context.root);
      parts.front().alias = std::to_string(index);
      devices.insert(devices.end(), parts.begin(), parts.end());
    } catch (const error& failure) {
      warnings.push_back(fmt::format("NVIDIA GPU {} is skipped: {}", index, failure.what()));
    }
  }
  auto pool = probing::nvidia_pool();
  // CUDA lets a process see only one MIG instance, so each worker must be confined to its own.
  pool.whole = std::ranges::any_of(devices, [](const device& each) { return each.id.starts_with("MIG-"); });
  return probing::make_inventory(std::move(pool), std::move(devices), std::move(warnings));
}

}  // namespace gangway::probe
