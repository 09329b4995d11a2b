#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/run_command.hpp>

#include "fake_host.hpp"

using namespace support;

namespace {

/// Runs `gangway probe` with the fake NVML, whose three GPUs replace any that this machine has.
gw::command_result gangway_probe(const fake_host& host, texts arguments, const variables& environment = {}) {
  arguments.insert(arguments.begin(), {"probe", "--root", host.path()});
  gw::command what{.program = GANGWAY_BIN_DIR "/gangway", .arguments = arguments};
  for (const auto& [name, value] : gw::probe_context{}.environment) {
    if (name.starts_with("CUDA_") || name.starts_with("NEURON_") || name.starts_with("TPU_"))
      what.environment[name].reset();
  }
  for (const auto& [name, value] : host.context(environment).environment) what.environment[name] = value;
  const auto inherited = gw::probe_context{}.variable("LD_LIBRARY_PATH");
  what.environment["LD_LIBRARY_PATH"] =
      std::filesystem::path{GANGWAY_STAND_IN_NVML}.parent_path().string() + (inherited ? ':' + *inherited : "");
  return gw::detail::run_command(what, 2min);
}

}  // namespace

TEST_CASE("gangway probe prints resources, devices, labels and warnings") {
  const fake_host host;
  host.install_neuron_ls(R"([{"nc_count": 4}])");
  host.install("npu-smi", "echo 'no \"driver\"' >&2; exit 3");
  const variables set{{"NEURON_RT_VISIBLE_CORES", "0,1,2"}};
  const auto result =
      gangway_probe(host, {"--json", "--resources", "CPU=2.5, memory=64e9", "--resources", "disk=1"}, set);
  INFO(result.errors);
  REQUIRE(result.status.success());
  const auto answer = gw::detail::json_value::parse(result.output, "the output");
  CHECK(answer["resources"]["GPU"].integer() == 3);
  CHECK(answer["resources"]["neuron_cores"].integer() == 3);
  CHECK(answer["resources"]["CPU"].number() == 2.5);
  CHECK(answer["resources"]["memory"].integer() == 64'000'000'000);
  CHECK(answer["resources"]["disk"].integer() == 1);
  CHECK(answer["devices"].items().size() == 6);
  CHECK(answer["devices"].items().at(1)["id"].text() == "GPU-aa02");
  CHECK(answer["labels"]["gangway/accelerator-type"].text() == "NVIDIA-RTX-A6000");
  CHECK_CONTAINS(answer["warnings"].items().at(0).text(), "'npu-smi' exited with status 3");

  const auto plain = gangway_probe(host, {});
  CHECK_CONTAINS(plain.output, "GPU-aa02  NVIDIA RTX A6000  48.0 GiB");
  CHECK_CONTAINS(plain.errors, "warning: the Ascend probe failed");
}

TEST_CASE("gangway probe times out on a vendor tool that hangs") {
  const fake_host host;
  host.install("neuron-ls", "exec sleep 600");
  const auto result = gangway_probe(host, {"--timeout", "1"});
  CHECK(result.status.success());
  CHECK_CONTAINS(result.errors, " within ");
}

TEST_CASE("gangway probe rejects invalid flags and conflicting settings") {
  const fake_host host;
  const auto conflict = gangway_probe(host, {"--resources", "neuron_cores=4"}, {{"NEURON_RT_VISIBLE_CORES", "0,1,2"}});
  CHECK(conflict.status.code == 1);
  CHECK(conflict.output.empty());
  CHECK_CONTAINS(conflict.errors, "NEURON_RT_VISIBLE_CORES");
  for (const char* list : {"GPU", "7", "GPU=", "=1", "GPU=-1", "GPU=nan", "GPU=1x", "GPU=1,GPU=2"}) {
    CAPTURE(list);
    CHECK(gangway_probe(host, {"--resources", list}).status.code == 2);
  }
  remove_all(host.path());
  CHECK_CONTAINS(gangway_probe(host, {}).errors, "is not a folder");
}
