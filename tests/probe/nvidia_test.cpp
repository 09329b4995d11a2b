#include <array>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "fake_host.hpp"
#include "stand_in_nvml.hpp"

using namespace support;

namespace {

template <class Function>
Function* stand_in(const char* name) {
  static void* const library = ::dlopen(GANGWAY_STAND_IN_NVML, RTLD_NOW);
  REQUIRE(library != nullptr);
  return reinterpret_cast<Function*>(::dlsym(library, name));
}

gw::probe::nvidia nvidia_in(nvml_scenario scenario, int gate = -1) {
  stand_in<void(nvml_scenario, int)>("stand_in_set_scenario")(scenario, gate);
  return {.library = GANGWAY_STAND_IN_NVML};
}

}  // namespace

TEST_CASE("NVIDIA GPUs are reported by UUID, with model, memory and NUMA node") {
  const fake_host host;
  host.write("sys/bus/pci/devices/0000:ca:00.0/numa_node", "1\n");
  host.write("sys/bus/pci/devices/0000:ca:00.0/local_cpulist", "2-3\n");
  const auto nvidia = nvidia_in(nvml_scenario::healthy);
  gw::testing::check_probe(nvidia, host.context(), {{"GPU", 3}}, gw::testing::probe_source::library);
  const auto found = host.take_inventory(nvidia);
  CHECK(device_of(found, "GPU", 2) ==
        gw::device{"GPU-bb03", "2", "NVIDIA RTX A6000", std::int64_t{48} << 30, 1, {2, 3}, "GPU-bb03"});
  CHECK(found.labels.at("gangway/accelerator-type") == "NVIDIA-RTX-A6000");
  CHECK(found.amounts.at("accelerator_type:NVIDIA-RTX-A6000") == 1);
  CHECK_FALSE(found.pools.front().whole);
  CHECK(confinement(found, "GPU", {2, 0, 2}) == "CUDA_VISIBLE_DEVICES=GPU-bb03,GPU-aa01");
  CHECK(confinement(found, "GPU", {}) == "CUDA_VISIBLE_DEVICES=");
  CHECK(stand_in<int()>("stand_in_sessions")() == 0);
}

TEST_CASE("CUDA_VISIBLE_DEVICES is read as CUDA reads it") {
  const auto detect = [](const std::string& content, const amounts& configured = {}) {
    return fake_host{}.take_inventory(nvidia_in(nvml_scenario::healthy), {{"CUDA_VISIBLE_DEVICES", content}},
                                      configured);
  };
  for (const auto& [content, ids] : variables{{"2, 0", "2,0"},
                                              {"0,2,-1,1", "0,2"},
                                              {"0,7,1", "0"},
                                              {"1,,2", "1"},
                                              {"GPU-b,GPU-aa01", "GPU-b,GPU-aa01"},
                                              {"1,GPU-aa,2", "1"},
                                              {"", ""},
                                              {"-1", ""},
                                              {"NoDevFiles", ""}}) {
    INFO(content);
    CHECK(ids_of(detect(content), "GPU") == ids);
  }
  CHECK(device_of(detect("2"), "GPU").alias == "GPU-bb03");
  CHECK_CONTAINS(only_warning(detect("0,7,1")), R"(names "7", but there is no such device)");
  CHECK_CONTAINS(error_of([&] { detect("2,GPU-bb"); }).what(), "names a device twice");
  CHECK(ids_of(detect("4,6,7", {{"GPU", 3}}), "GPU") == "4,6,7");
  CHECK(ids_of(fake_host{}.take_inventory(nvidia_in(nvml_scenario::healthy), {}, {{"GPU", 4}}), "GPU") ==
        "GPU-aa01,GPU-aa02,GPU-bb03,3");
}

TEST_CASE("a GPU in MIG mode is reported as its instances") {
  const fake_host host;
  const auto found = host.take_inventory(nvidia_in(nvml_scenario::mig));
  CHECK(ids_of(found, "GPU") == "GPU-aa01,MIG-cc01,MIG-cc02");
  CHECK(device_of(found, "GPU", 2).memory_bytes >> 30 == 5);
  CHECK(found.pools.front().whole);
  CHECK(found.labels.empty());
  CHECK(only_warning(found) == "NVIDIA GPU 2 is skipped: it is in MIG mode but has no instances");
  CHECK(ids_of(host.take_inventory(nvidia_in(nvml_scenario::mig), {{"CUDA_VISIBLE_DEVICES", "MIG-cc02"}}), "GPU") ==
        "MIG-cc02");
}

TEST_CASE("an NVML error becomes a warning") {
  const fake_host host;
  const auto damaged = host.take_inventory(nvidia_in(nvml_scenario::second_lost));
  CHECK(ids_of(damaged, "GPU") == "GPU-aa01,GPU-bb03");
  CHECK(device_of(damaged, "GPU", 1).alias == "2");
  CHECK_CONTAINS(only_warning(damaged), "GPU is lost");
  CHECK_CONTAINS(only_warning(host.take_inventory(nvidia_in(nvml_scenario::no_driver))), "Driver Not Loaded");

  const gw::probe::nvidia absent{.library = host / "libnvidia-ml.so.1"};
  gw::testing::check_probe(absent, host.context(), {});
  host.write("proc/driver/nvidia/version", "");
  CHECK_CONTAINS(only_warning(host.take_inventory(absent)), "libnvidia-ml.so.1");
}

TEST_CASE("an NVML that hangs is abandoned, and does not affect the other probes") {
  const fake_host host;
  host.add_amd_gpus(2);
  std::array<int, 2> gate{};  // Never written or closed, so the fake NVML blocks until the program ends.
  REQUIRE(::pipe2(gate.data(), O_CLOEXEC) == 0);
  auto context = host.context();
  context.until = 8s;
  const auto found = gw::probe::all{nvidia_in(nvml_scenario::hung, gate[0]), gw::probe::amd{}}.detect(context);
  CHECK(ids_of(found, "GPU") == "0,1");
  CHECK_CONTAINS(only_warning(found), "the NVIDIA probe did not answer within");
}
