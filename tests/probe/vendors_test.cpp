#include <sys/fsuid.h>

#include "fake_host.hpp"
#include "support/processes.hpp"

using namespace support;

TEST_CASE("every vendor's probe conforms, and reports only its own devices") {
  const fake_host host;
  host.add_amd_gpus(11);
  host.add_intel_gpus(2);
  host.install_neuron_ls(R"([{"nc_count": 2}, {"nc_count": 2}])");
  host.install("hl-smi", "-Q index,module_id,bus_id,name -f csv,noheader",
               "Index, Module_ID\r\n0, 5, 0000:33:00.0, HL-325L\r\n\r\n1, 4\r\n");
  host.install("npu-smi", "info -m", "\tNPU ID\tChip Logic ID\tChip Name\n\t4\t0\tAscend 910B\n\t4\t-\tMcu\n");
  for (const char* file : {"dev/accel0", "dev/accel1", "dev/accel2"}) host.write(file, "");
  using namespace gw::probe;
  gw::testing::check_probe(none{}, host.context(), {});
  gw::testing::check_probe(amd{}, host.context(), {{"GPU", 11}});
  gw::testing::check_probe(intel_gpu{}, host.context(), {{"GPU", 2}});
  gw::testing::check_probe(neuron{}, host.context(), {{"neuron_cores", 4}});
  gw::testing::check_probe(gaudi{}, host.context(), {{"HPU", 2}});
  gw::testing::check_probe(ascend{}, host.context(), {{"NPU", 1}});
  gw::testing::check_probe(tpu{}, host.context(), {{"TPU", 3}});
  gw::testing::check_probe(all<amd, intel_gpu, amd, neuron, tpu>{}, host.context(),
                           {{"GPU", 11}, {"GPU_intel", 2}, {"neuron_cores", 4}, {"TPU", 3}});
  CHECK(device_of(host.take_inventory(amd{}), "GPU", 10).alias ==
        "GPU-00000000000000aa");  // Node 11 comes after node 9.
}

TEST_CASE("a vendor tool that fails gives no devices, and a warning with the reason") {
  const auto [program, script, reason] = GENERATE(table<std::string, std::string, std::string>({
      {"neuron-ls", "echo AccessDenied; exit 1", R"('neuron-ls' exited with status 1: "AccessDenied")"},
      {"neuron-ls", "kill -9 $$", "killed by signal 9"},
      {"neuron-ls", "echo '[{}]'", R"([0] lacks the key "nc_count")"},
      {"neuron-ls", R"(echo '[{"nc_count": 2}, {"nc_c')", "is not valid JSON"},
      {"neuron-ls", "true", "is not valid JSON"},
      {"neuron-ls", R"(echo '[{"nc_count": -1}]')", "should be at least 0"},
      {"neuron-ls", R"(echo '[{"nc_count": 4000000000}]')", "should be at most 4096"},
      {"neuron-ls", R"(echo '[{"nc_count": 2, "neuroncore_ids": [1, 1]}]')", "is duplicated"},
      {"neuron-ls", "yes", "printed more than"},
      {"hl-smi", "echo 'habanalabs driver is not loaded'", "line 1 from 'hl-smi'"},
      {"npu-smi", "echo 'dcmi init failed'", "dcmi init failed"},
      {"npu-smi", "echo 'NPU ID  Chip Logic ID'; echo 0", "line 2 from 'npu-smi'"},
  }));
  const fake_host host;
  host.add_amd_gpus(1);
  host.install(program, script);
  using namespace gw::probe;
  const auto found = host.take_inventory(all<neuron, gaudi, ascend, amd>{});
  CHECK(found.pools.size() == 1);
  CHECK(ids_of(found, "GPU") == "0");
  CHECK_CONTAINS(only_warning(found), reason);
}

TEST_CASE("a neuron-ls that hangs is killed") {
  const fake_host host;
  host.install("neuron-ls", R"(echo $$ > "$0.pid"; exec sleep 600)");
  auto context = host.context();
  context.until = 1s;
  const auto found = gw::take_inventory(gw::probe::neuron{}, {}, context);
  CHECK(found.pools.empty());
  CHECK_CONTAINS(only_warning(found), "the Neuron probe ");
  CHECK_CONTAINS(only_warning(found), " within ");
  // On a busy machine it may be killed before its first line.
  if (const auto pid = contents_of(host / "bin/neuron-ls.pid"); !pid.empty()) CHECK(ends(std::stoi(pid)));
}

TEST_CASE("a missing neuron-ls causes a warning only if the kernel module reports devices") {
  const fake_host host;
  CHECK(host.take_inventory(gw::probe::neuron{}).warnings.empty());
  host.write("sys/devices/virtual/neuron_device/neuron0/info/architecture/device_name", "Trainium2\n");
  CHECK_CONTAINS(only_warning(host.take_inventory(gw::probe::neuron{})), "'neuron-ls' is not on PATH");

  auto context = host.context();
  context.run = [](const gw::command&, gw::deadline) { return gw::command_result{.output = R"([{"nc_count": 1}])"}; };
  CHECK(device_of(gw::take_inventory(gw::probe::neuron{}, {}, context), "neuron_cores").model == "Trainium2");
}

TEST_CASE("Intel tiles are counted as in Level Zero, without integrated or inaccessible GPUs") {
  const fake_host host;
  host.add_intel_gpus(3, "0x0bd5");
  remove(host / "dev/dri/renderD130");
  host.write("sys/devices/0000:00:02.0/vendor", "0x8086\n");
  host.write("dev/dri/renderD131", "");
  create_directory(host / "sys/class/drm/renderD131");
  create_directory_symlink(host / "sys/devices/0000:00:02.0", host / "sys/class/drm/renderD131/device");
  CHECK(ids_of(host.take_inventory(gw::probe::intel_gpu{}), "GPU") == "0,1,2,3");
  CHECK(ids_of(host.take_inventory(gw::probe::intel_gpu{}, {{"ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE"}}), "GPU") ==
        "0,1");
}

TEST_CASE("each Intel Max card has its name and its tiles") {
  const auto [pci_id, model, tiles] =
      GENERATE(table<std::string, std::string, std::string>({{"0x0bd4", "Max-1550VG", "0,1"},
                                                             {"0x0bd7", "Max-1350", "0,1"},
                                                             {"0x0bd8", "Max-1350", "0,1"},
                                                             {"0x0b69", "Max-1450", "0,1"},
                                                             {"0x0bd0", "0x0bd0", "0,1"},
                                                             {"0x0b6e", "Max-1100C", "0"}}));
  const fake_host host;
  host.add_intel_gpus(1, pci_id);
  const auto found = host.take_inventory(gw::probe::intel_gpu{});
  CHECK(device_of(found, "GPU").model == "Intel-GPU-" + model);
  CHECK(ids_of(found, "GPU") == tiles);
}

TEST_CASE("AMD GPUs are numbered as in ROCm, without those whose render node cannot be opened") {
  const fake_host host;
  host.add_amd_gpus(3);
  remove(host / "dev/dri/renderD160");
  const auto found = host.take_inventory(gw::probe::amd{});
  CHECK(ids_of(found, "GPU") == "0,1");
  CHECK(device_of(found, "GPU").hardware_id == "renderD161");
  CHECK(found.warnings.empty());

  using std::filesystem::perms;
  permissions(host.path(), perms::all);
  permissions(host / "dev/dri/renderD161", perms::none);
  permissions(host / "dev/dri/renderD162", perms::all);
  const int user = ::setfsuid(65534);  // Root could open any file. This affects only this thread.
  const auto allowed = gw::probe::amd::detect(host.context());
  ::setfsuid(user);
  CHECK(ids_of(allowed, "GPU") == "0");
  CHECK(device_of(allowed, "GPU").hardware_id == "renderD162");
  CHECK_CONTAINS(only_warning(allowed), "renderD161 is skipped: permission denied");
}

TEST_CASE("ROCR_VISIBLE_DEVICES takes UUIDs in any letter case") {
  const fake_host host;
  host.add_amd_gpus(3);
  const auto found =
      host.take_inventory(gw::probe::amd{}, {{"ROCR_VISIBLE_DEVICES", "GPU-00000000000000A2,gpu-00000000000000a0"}});
  CHECK(device_of(found, "GPU", 0).hardware_id == "renderD162");
  CHECK(device_of(found, "GPU", 1).hardware_id == "renderD160");
}

TEST_CASE("a TPU host's variables become labels, with or without the hardware") {
  const variables set{
      {"TPU_NAME", "pod"}, {"TPU_WORKER_ID", "1"}, {"TPU_ACCELERATOR_TYPE", "tpu7x-16"}, {"TPU_TOPOLOGY", "2x2x2"}};
  CHECK(fake_host{}.take_inventory(gw::probe::tpu{"WORKER_ID: '7'"}, set).labels ==
        variables{{"gangway/tpu-slice-name", "pod"},
                  {"gangway/tpu-worker-id", "1"},
                  {"gangway/tpu-pod-type", "v7x-16"},
                  {"gangway/tpu-topology", "2x2x2"}});
}

TEST_CASE("CPUs and memory are limited by the affinity mask and by every enclosing cgroup") {
  const fake_host host;
  host.write("proc/self/status", "Name:\tx\nCpus_allowed_list:\t0-5,8-9\n");
  host.write("proc/meminfo", "MemTotal:        4000 kB\nMemFree: 1 kB\n");
  const auto expect = [&](double cpus, double bytes) {
    CHECK(host.take_inventory(gw::probe::none{}).resources() == amounts{{"CPU", cpus}, {"memory", bytes}});
  };
  expect(8, 4096000);
  SECTION("cgroup v2") {
    host.write("proc/self/cgroup", "0::/job/step\n");
    host.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    host.write("sys/fs/cgroup/job/step/memory.max", "max\n");
    host.write("sys/fs/cgroup/other/memory.max", "1\n");
    expect(8, 4096000);
    host.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    host.write("sys/fs/cgroup/job/step/memory.max", "2048\n");
    expect(2.5, 2048);
  }
  SECTION("cgroup v1") {
    host.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n3:memory:/job\n");
    host.write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
    host.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
    host.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
    host.write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
    expect(8, 4096000);
    host.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "300000\n");
    host.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1024\n");
    expect(3, 1024);
  }
  SECTION("the mask has CPUs that are offline or absent") {
    host.write("proc/self/status", "Cpus_allowed_list:\t1-127\n");
    host.write("sys/devices/system/cpu/online", "0-2,4-5\n");
    expect(4, 4096000);
  }
  SECTION("cgroup v1 with no link for each controller") {
    host.write("proc/self/cgroup", "4:cpu,cpuacct:/pod/job\n");
    std::string folder = "sys/fs/cgroup/cpu,cpuacct/pod/job/";
    SECTION("at the usual place") {}
    SECTION("with only a part of it mounted, elsewhere") {
      host.write("proc/self/mountinfo",
                 "30 25 0:26 /other /unrelated rw - cgroup cgroup rw,cpuacct,cpu\n"
                 "31 25 0:26 /pod /limits rw,relatime shared:9 - cgroup cgroup rw,cpuacct,cpu\n");
      host.write("unrelated/cpu.cfs_period_us", "100000\n");
      host.write("unrelated/cpu.cfs_quota_us", "100000\n");
      folder = "limits/job/";
    }
    host.write(folder + "cpu.cfs_period_us", "100000\n");
    host.write(folder + "cpu.cfs_quota_us", "200000\n");
    expect(2, 4096000);
  }
  SECTION("a device's near CPUs are limited to the affinity mask") {
    host.add_amd_gpus(1);
    host.write("sys/bus/pci/devices/0000:01:00.0/local_cpulist", "4-8\n");
    CHECK(device_of(host.take_inventory(gw::probe::amd{}), "GPU").near_cpus == std::vector{4, 5, 8});
  }
}
