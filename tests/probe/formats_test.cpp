// The probes on small, invented hosts in each vendor's format. Unlike samples_test.cpp, it needs no data files.
#include <gangway/probe/inventory.hpp>

#include "expect_only.hpp"

using namespace support;

namespace {

void add_pci_device(const fake_host& host, const std::string& folder, std::string_view vendor, std::string_view model) {
  host.write(folder + "/vendor", vendor);
  host.write(folder + "/device", model);
}

}  // namespace

TEST_CASE("sysfs and /dev give each vendor's devices, and no others") {
  const fake_host host;
  SECTION("AMD: a CPU node, a card in two partitions, a whole card, and a card that is not accessible") {
    const std::string nodes = "sys/class/kfd/kfd/topology/nodes/";
    host.write(nodes + "0/properties", "cpu_cores_count 8\nsimd_count 0\n");
    host.write(nodes + "1/properties", "simd_count 608\ndevice_id 29857\nunique_id 17\n");
    host.write(nodes + "2/properties", "simd_count 608\ndevice_id 29857\nunique_id 17\n");
    host.write(nodes + "3/gpu_id", "7\n");
    host.write(nodes + "4/properties", "simd_count 1216\ndevice_id 29857\nunique_id 255\n");
    host.write(nodes + "4/mem_banks/0/properties", "heap_type 1\nsize_in_bytes 8589934592\n");
    const auto found = expect_only(host, "GPU", 3, "AMD-Instinct-MI300X-OAM");
    CHECK(ids_of(found, "GPU") == "0,1,2");
    CHECK(device_of(found, "GPU", 1).alias.empty());
    CHECK(device_of(found, "GPU", 2).alias == "GPU-00000000000000ff");
    CHECK(device_of(found, "GPU", 2).memory_bytes >> 30 == 8);
  }
  SECTION("Intel: two cards beside another vendor's render node") {
    host.add_intel_gpus(3);
    host.write("sys/class/drm/renderD129/device/vendor", "0x10de\n");
    CHECK(ids_of(expect_only(host, "GPU", 2, "Intel-GPU-Max-1100"), "GPU") == "0,1");
  }
  SECTION("TPU: two chips, one with two PCI functions, beside a network card of the same vendor") {
    for (const std::string address : {"0000:00:08.0", "0000:00:08.1", "0000:00:09.0"}) {
      add_pci_device(host, "sys/bus/pci/devices/" + address, "0x1ae0\n", "0x006f\n");
    }
    add_pci_device(host, "sys/bus/pci/devices/0000:00:03.0", "0x1ae0\n", "0x0042\n");
    CHECK(ids_of(expect_only(host, "TPU", 2, "TPU-V6E"), "TPU") == "0,1");
  }
  SECTION("a VFIO device is not a TPU") {
    host.write("dev/vfio/3", "");
    CHECK(expect_only(host, "TPU", 0, "").pools.empty());
  }
  SECTION("Gaudi: module IDs in another order than the device nodes") {
    for (const auto& [node, module_id] : variables{{"accel0", "3\n"}, {"accel1", "2\n"}}) {
      add_pci_device(host, "sys/class/accel/" + node + "/device", "0x1da3\n", "0x1020\n");
      host.write("sys/class/accel/" + node + "/device/module_id", module_id);
      host.write("dev/accel/" + node, "");
    }
    CHECK(ids_of(expect_only(host, "HPU", 2, "Intel-GAUDI2"), "HPU") == "2,3");
  }
  SECTION("Ascend: slots with a gap, beside the management node") {
    for (const char* node : {"dev/davinci2", "dev/davinci5", "dev/davinci_manager"}) host.write(node, "");
    CHECK(ids_of(expect_only(host, "NPU", 2, ""), "NPU") == "0,1");
  }
}

TEST_CASE("neuron-ls is read in its list and object forms") {
  const fake_host host;
  host.install_neuron_ls(R"([
    {"nc_count": 2, "neuroncore_ids": [4, 5], "memory_size": 6000, "numa_node": "1", "cpu_affinity": "6-7,12"},
    {"nc_count": 1, "neuroncore_ids": [0], "numa_node": 0}])");
  const auto found = expect_only(host, "neuron_cores", 3, "aws-neuron-core");
  CHECK(ids_of(found, "neuron_cores") == "0,4,5");
  CHECK(device_of(found, "neuron_cores", 0).numa_node == 0);
  CHECK(device_of(found, "neuron_cores", 2) == gw::device{"5", "", "aws-neuron-core", 3000, 1, {6, 7, 12}});
  CHECK(gw::format_ranges(device_of(found, "neuron_cores", 2).near_cpus) == "6-7,12");

  host.install_neuron_ls(R"({"devices": [{"nc_count": 3}, {"nc_count": 2}]})");
  CHECK(ids_of(expect_only(host, "neuron_cores", 5, "aws-neuron-core"), "neuron_cores") == "0,1,2,3,4");
  host.install_neuron_ls(R"({"devices": []})");
  CHECK(expect_only(host, "neuron_cores", 0, "").pools.empty());
}

TEST_CASE("hl-smi gives module IDs by query, and models and memory from its table") {
  const fake_host host;
  const std::string query = "-Q index,module_id,bus_id,name -f csv,noheader";
  host.install("hl-smi", query, "0, 5, 0000:1a:00.0, HL-325L\n1, 1, 0000:2b:00.0, HL-325L\n");
  CHECK(ids_of(expect_only(host, "HPU", 2, "Intel-GAUDI3"), "HPU") == "1,5");
  host.install("hl-smi", query, "index, module_id\n0, 5\n1, 1\n");
  CHECK(ids_of(expect_only(host, "HPU", 2, ""), "HPU") == "1,5");

  // The table describes only index 0, which is module 5.
  host.write("bin/hl-smi.table",
             "| 0  HL-225  N/A | 0000:1a:00.0  N/A |\n| N/A  30C  80W / 600W | 512MiB / 4096MiB |\n");
  host.install("hl-smi", R"(if [ $# = 0 ]; then cat "$0.table"; else cat "$0.out"; fi)");
  const auto found = host.take_inventory(gw::probe::gaudi{});
  CHECK(device_of(found, "HPU", 0) == gw::device{.id = "1", .hardware_id = "module 1"});
  CHECK(device_of(found, "HPU", 1) ==
        gw::device{.id = "5", .model = "Intel-GAUDI2", .memory_bytes = 4096LL << 20, .hardware_id = "module 5"});
}

TEST_CASE("npu-smi is read by its column headings, without the management chips") {
  const fake_host host;
  host.install("npu-smi", "info -m",
               "  NPU ID    Chip ID    Chip Logic ID    Chip Name\n"
               "  3         0          0                Ascend 310P3\n"
               "  3         1          -                Mcu\n"
               "  6         0          1                Ascend 310P3\n");
  const auto found = expect_only(host, "NPU", 2, "Ascend 310P3");
  CHECK(ids_of(found, "NPU") == "0,1");
  CHECK(found.labels.at("gangway/accelerator-type") == "Ascend-310P3");

  host.install("npu-smi", "info -m",
               "NPU ID\tChip ID\tChip Logic ID\tChip Phy-ID\tChip Name\n2\t0\t0\t4\tAscend910B\n");
  CHECK(ids_of(expect_only(host, "NPU", 1, "Ascend910B"), "NPU") == "0");
}

TEST_CASE("a TPU VM with a hidden PCI bus is described by /dev and tpu-env") {
  const fake_host host;
  for (const char* node : {"dev/accel0", "dev/accel1", "dev/accel2", "dev/accel3"}) host.write(node, "");
  expect_only(host, "TPU", 4, "");
  const gw::probe::tpu probe{
      "ACCELERATOR_TYPE: 'v5p-32'\nNODE_ID: 'trainer'\nWORKER_ID: '3'\n"
      "HOST_BOUNDS: '1,1,4'\nCHIPS_PER_HOST_BOUNDS: '2,2,1'\n"};
  CHECK(host.take_inventory(probe).labels == variables{{"gangway/accelerator-type", "TPU-V5P"},
                                                       {"gangway/tpu-pod-type", "v5p-32"},
                                                       {"gangway/tpu-slice-name", "trainer"},
                                                       {"gangway/tpu-topology", "2x2x4"},
                                                       {"gangway/tpu-worker-id", "3"}});
}
