// The probes on published output of vendors' tools and copies of sysfs. formats_test.cpp covers the same formats
// without these files.
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>

#include "expect_only.hpp"

using namespace support;

namespace {

std::string sample(const std::string& name) { return gw::detail::read_file(shared_data("accelerators") / name); }

void write_tree(const fake_host& host, const std::string& tree) {
  const auto files = gw::detail::json_value::parse(sample(tree + ".tree.json"), tree);
  for (const auto& [file, content] : files.members()) host.write(file, content.text());
}

}  // namespace

TEST_CASE("samples of sysfs and /dev") {
  SKIP_UNLESS(exists(shared_data("accelerators")), "no samples of accelerators");
  const auto [tree, kind, count, model] = GENERATE(table<std::string, std::string, int, std::string>({
      {"amd/mi210", "GPU", 8, "AMD-Instinct-MI210"},
      {"amd/mi308x-partitioned", "GPU", 32, "AMD-Instinct-MI308X"},
      {"amd/mi300x-cpx", "GPU", 63, "AMD-Instinct-MI300X-OAM"},
      {"amd/vega10", "GPU", 1, "AMD-0x6860"},
      {"intel/max1100-with-other-gpu.composed", "GPU", 2, "Intel-GPU-Max-1100"},
      {"tpu/v3.composed", "TPU", 4, "TPU-V3"},
      {"tpu/v4.composed", "TPU", 4, "TPU-V4"},
      {"tpu/v6e-8.composed", "TPU", 8, "TPU-V6E"},
      {"tpu/v7x.composed", "TPU", 4, "TPU-V7X"},
      {"tpu/none-plain-vm.composed", "TPU", 0, ""},
      {"tpu/none-vfio-nic.composed", "TPU", 0, ""},
      {"gaudi/gaudi2.composed", "HPU", 8, "Intel-GAUDI2"},
      {"ascend/gap.composed", "NPU", 4, ""},
  }));
  const std::string name = tree;
  CAPTURE(name);
  const fake_host host;
  write_tree(host, name);
  const auto found = expect_only(host, kind, count, model);
  texts from_zero;
  while (std::ssize(from_zero) < count) from_zero.push_back(std::to_string(from_zero.size()));
  CHECK(ids_of(found, kind) == fmt::to_string(fmt::join(from_zero, ",")));
  if (name == "amd/vega10") CHECK(device_of(found, "GPU").memory_bytes == 17163091968);
  if (name == "amd/mi210") CHECK(device_of(found, "GPU").alias == fmt::format("GPU-{:x}", 1801979520617338022));
  if (name == "amd/mi308x-partitioned") CHECK(device_of(found, "GPU").alias.empty());
}

TEST_CASE("samples of neuron-ls") {
  SKIP_UNLESS(exists(shared_data("accelerators")), "no samples of accelerators");
  const fake_host host;
  for (const auto& [file, cores] : amounts{{"trn1.2xlarge", 2},
                                           {"trn2n.48xlarge", 64},
                                           {"old-one-device", 2},
                                           {"old-two-devices", 4},
                                           {"inf1.xlarge.composed", 4},
                                           {"inf2.24xlarge.composed", 12},
                                           {"object-form.composed", 4}}) {
    INFO(file);
    host.install_neuron_ls(sample("neuron/" + file + ".json"));
    const auto found = expect_only(host, "neuron_cores", cores, "aws-neuron-core");
    if (file != "trn2n.48xlarge") continue;
    CHECK(device_of(found, "neuron_cores").numa_node == 1);
    CHECK(gw::format_ranges(device_of(found, "neuron_cores").near_cpus) == "48-95,144-191");
  }

  host.install_neuron_ls(sample("neuron/empty-object.json"));
  CHECK(host.take_inventory(gw::probe::neuron{}).pools.empty());

  host.write("bin/neuron-ls.err", sample("neuron/no-driver.stderr.txt"));
  host.install("neuron-ls", R"(cat "$0.err" >&2; exit 1)");
  const auto found = host.take_inventory(gw::probe::neuron{});
  CHECK(found.pools.empty());
  CHECK_CONTAINS(only_warning(found), "failed to discover Neuron devices");
}

TEST_CASE("samples of hl-smi") {
  SKIP_UNLESS(exists(shared_data("accelerators")), "no samples of accelerators");
  const fake_host host;
  const auto print = [&](const std::string& file) {
    host.install("hl-smi", "-Q index,module_id,bus_id,name -f csv,noheader", sample("gaudi/" + file));
  };
  print("query.composed.csv");
  CHECK(ids_of(expect_only(host, "HPU", 8, "Intel-GAUDI2"), "HPU") == "0,1,2,3,4,5,6,7");
  print("index-module-docs-excerpt.csv");
  CHECK(ids_of(expect_only(host, "HPU", 4, ""), "HPU") == "4,5,6,7");
  print("index-module.csv");
  expect_only(host, "HPU", 8, "");

  // The table describes the indices 0, 1 and 2, which are the modules 6, 7 and 4.
  host.write("bin/hl-smi.table", sample("gaudi/hl-smi-1.18-excerpt.txt"));
  host.install("hl-smi", R"(if [ $# = 0 ]; then cat "$0.table"; else cat "$0.out"; fi)");
  const auto found = host.take_inventory(gw::probe::gaudi{});
  for (const int id : {0, 1, 2, 3, 4, 5, 6, 7}) {
    const bool described = id == 4 || id >= 6;
    CHECK(device_of(found, "HPU", id).model == (described ? "Intel-GAUDI2" : ""));
    CHECK(device_of(found, "HPU", id).memory_bytes >> 20 == (described ? 98304 : 0));
  }
}

TEST_CASE("samples of npu-smi") {
  SKIP_UNLESS(exists(shared_data("accelerators")), "no samples of accelerators");
  const fake_host host;
  host.install("npu-smi", "info -m", sample("ascend/map-910a.txt"));
  CHECK(expect_only(host, "NPU", 8, "Ascend 910A").labels.at("gangway/accelerator-type") == "Ascend-910A");
  host.install("npu-smi", "info -m", sample("ascend/map-one-card-four-chips.txt"));
  CHECK(ids_of(expect_only(host, "NPU", 4, "MiniD"), "NPU") == "0,1,2,3");
  host.install("npu-smi", "info -m", sample("ascend/map-five-columns.composed.txt"));
  CHECK(ids_of(expect_only(host, "NPU", 4, "Ascend910"), "NPU") == "0,1,2,3");
}

TEST_CASE("samples from a TPU VM") {
  SKIP_UNLESS(exists(shared_data("accelerators")), "no samples of accelerators");
  const fake_host host;
  const std::string listing = sample("tpu/ls-dev-accel.txt");
  for (const auto node : gw::detail::words_of(listing)) host.write(node.substr(1), "");
  expect_only(host, "TPU", 4, "");
  CHECK(host.take_inventory(gw::probe::tpu{sample("tpu/tpu-env-v4-16.txt")}).labels ==
        variables{{"gangway/accelerator-type", "TPU-V4"},
                  {"gangway/tpu-pod-type", "v4-16"},
                  {"gangway/tpu-topology", "2x2x2"},
                  {"gangway/tpu-worker-id", "0"}});
}
