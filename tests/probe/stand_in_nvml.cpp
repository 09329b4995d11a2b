// A fake of NVIDIA's management library (NVML) with three GPUs. `stand_in_set_scenario` injects faults.
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>

#include <unistd.h>

#include "stand_in_nvml.hpp"

namespace {

using support::nvml_scenario;

enum status {
  success = 0,
  uninitialised = 1,
  invalid = 2,
  unsupported = 3,
  not_found = 6,
  too_small = 7,
  no_driver = 9,
  lost = 15
};

struct unit {
  const char* uuid;
  const char* name;
  unsigned long long gibibytes;
  unsigned bus;
};

std::array<unit, 3> gpus{{{"GPU-aa01", "NVIDIA RTX A6000", 48, 0x17},
                          {"GPU-aa02", "NVIDIA RTX A6000", 48, 0x65},
                          {"GPU-bb03", "NVIDIA RTX A6000", 48, 0xca}}};
std::array<unit, 2> instances{{{"MIG-cc01", "NVIDIA A100 MIG 3g.20gb", 20}, {"MIG-cc02", "NVIDIA A100 MIG 1g.5gb", 5}}};

std::atomic<nvml_scenario> scenario = nvml_scenario::healthy;
std::atomic<int> sessions = 0;
std::atomic<int> gate = -1;

int copy_text(const char* text, char* buffer, unsigned size) {
  return std::snprintf(buffer, size, "%s", text) < static_cast<int>(size) ? success : too_small;
}

}  // namespace

extern "C" {

void stand_in_set_scenario(nvml_scenario next, int descriptor) {
  scenario = next;
  gate = descriptor;
}
int stand_in_sessions() { return sessions; }

int nvmlInit_v2() {
  if (scenario == nvml_scenario::no_driver) return no_driver;
  if (char nothing = 0; scenario == nvml_scenario::hung && ::read(gate, &nothing, 1) <= 0) return no_driver;
  ++sessions;
  return success;
}
int nvmlShutdown() { return sessions-- > 0 ? success : uninitialised; }
const char* nvmlErrorString(int code) { return code == no_driver ? "Driver Not Loaded" : "GPU is lost"; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = gpus.size();
  return sessions > 0 ? success : uninitialised;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** handle) {
  *handle = &gpus.at(index);
  return scenario == nvml_scenario::second_lost && index == 1 ? lost : success;
}
int nvmlDeviceGetUUID(void* handle, char* buffer, unsigned size) {
  return copy_text(static_cast<unit*>(handle)->uuid, buffer, size);
}
int nvmlDeviceGetName(void* handle, char* buffer, unsigned size) {
  return copy_text(static_cast<unit*>(handle)->name, buffer, size);
}

// The two structures are written by offset, so that a mistake in the probe's declarations is not repeated here.
int nvmlDeviceGetMemoryInfo(void* handle, void* memory) {
  std::memset(memory, 0, 24);
  const unsigned long long total = static_cast<unit*>(handle)->gibibytes << 30;
  std::memcpy(memory, &total, 8);
  return success;
}
int nvmlDeviceGetPciInfo_v3(void* handle, void* pci) {
  std::memset(pci, 0, 68);
  std::memcpy(static_cast<char*>(pci) + 20, &static_cast<unit*>(handle)->bus, 4);
  return success;
}

int nvmlDeviceGetMigMode(void* handle, unsigned* current, unsigned* pending) {
  *current = handle != gpus.data() ? 1 : 0;
  *pending = 1;
  return scenario == nvml_scenario::mig ? success : unsupported;
}
int nvmlDeviceGetMaxMigDeviceCount(void* /*handle*/, unsigned* count) {
  *count = 7;
  return success;
}
int nvmlDeviceGetMigDeviceHandleByIndex(void* handle, unsigned place, void** instance) {
  if (handle != &gpus[1] || (place != 0 && place != 4)) return place % 2 == 0 ? not_found : invalid;
  *instance = &instances.at(place / 4);
  return success;
}
}
