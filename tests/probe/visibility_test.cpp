#include <limits>

#include "fake_host.hpp"

using namespace support;

namespace {

gw::inventory configured_host(const amounts& configured, const variables& environment = {}) {
  return fake_host{}.take_inventory(gw::probe::none{}, environment, configured);
}

std::string error_for(const amounts& configured, const variables& environment = {}) {
  return error_of([&] { configured_host(configured, environment); }).what();
}

}  // namespace

TEST_CASE("the devices offered follow from the configured count, the probe and the visibility variable") {
  const fake_host host;
  host.install_neuron_ls(R"([{"nc_count": 2}, {"nc_count": 2}])");
  const auto cores = [&](std::optional<double> count, std::optional<std::string> content) {
    const auto set = content ? variables{{"NEURON_RT_VISIBLE_CORES", *content}} : variables{};
    return ids_of(host.take_inventory(gw::probe::neuron{}, set, count ? amounts{{"neuron_cores", *count}} : amounts{}),
                  "neuron_cores");
  };
  const auto unset = std::nullopt;
  CHECK(cores(unset, unset) == "0,1,2,3");
  CHECK(cores(unset, "0,1,2") == "0,1,2");
  CHECK(cores(unset, "0-3") == "0,1,2,3");
  CHECK(cores(unset, "0-31") == "0,1,2,3");
  CHECK(cores(unset, " 3, 0-1 ") == "3,0,1");
  CHECK(cores(unset, "").empty());
  CHECK(cores(6, unset) == "0,1,2,3,4,5");
  CHECK(cores(2, unset) == "0,1");
  CHECK(cores(0, "nonsense").empty());
  CHECK(cores(4, "0-3") == "0,1,2,3");
  CHECK(cores(2, "9,4-7") == "9,4");
  CHECK(std::string{error_of([&] { cores(4, "0,1,2"); }).what()} ==
        R"(4 neuron_cores are configured, but NEURON_RT_VISIBLE_CORES="0,1,2" makes only 3 visible)");
}

TEST_CASE("a malformed variable is an error that names it, if the host has devices of its kind") {
  const auto [kind, variable, content] = GENERATE(table<std::string, std::string, std::string>({
      {"neuron_cores", "NEURON_RT_VISIBLE_CORES", "3-0"},
      {"neuron_cores", "NEURON_RT_VISIBLE_CORES", "0,0"},
      {"neuron_cores", "NEURON_RT_VISIBLE_CORES", "0-2,2-3"},
      {"neuron_cores", "NEURON_RT_VISIBLE_CORES", "0-2000000000"},
      {"neuron_cores", "NEURON_RT_VISIBLE_CORES", "1-"},
      {"TPU", "TPU_VISIBLE_CHIPS", "0-3"},
      {"HPU", "HABANA_VISIBLE_MODULES", "0;1"},
      {"NPU", "ASCEND_RT_VISIBLE_DEVICES", "1,0"},
      {"GPU", "CUDA_VISIBLE_DEVICES", "1,01"},
      {"GPU", "ZE_AFFINITY_MASK", "0,0.1"},
      {"GPU", "ZE_AFFINITY_MASK", "x"},
      {"GPU", "ONEAPI_DEVICE_SELECTOR", "level_zero:"},
      {"RBLN", "RBLN_DEVICES", "a,a"},
  }));
  const auto message = error_for({{kind, 1}}, {{variable, content}});
  CHECK_CONTAINS(message, variable + "=\"" + content + '"');
  CHECK(message.starts_with(variable));
  CHECK(configured_host({}, {{variable, content}}).warnings.empty());
}

TEST_CASE("HIP_VISIBLE_DEVICES indexes the devices that ROCR_VISIBLE_DEVICES lists") {
  const fake_host host;
  host.add_amd_gpus(4);
  const auto detect = [&](const variables& set) { return host.take_inventory(gw::probe::amd{}, set); };
  const std::string rocr = "ROCR_VISIBLE_DEVICES", hip = "HIP_VISIBLE_DEVICES", cuda = "CUDA_VISIBLE_DEVICES";
  CHECK(ids_of(detect({{rocr, "3,1"}}), "GPU") == "3,1");
  CHECK(ids_of(detect({{rocr, "GPU-00000000000000a2"}}), "GPU") == "GPU-00000000000000a2");
  CHECK(ids_of(detect({{hip, "2"}, {cuda, "0,1"}}), "GPU") == "2");
  CHECK(ids_of(detect({{rocr, "1,2,3"}, {cuda, "2,0"}}), "GPU") == "3,1");
  CHECK(ids_of(detect({{rocr, "1"}, {hip, "1"}}), "GPU").empty());
  CHECK(confinement(detect({{rocr, "1,2,3"}, {hip, "2,0"}}), "GPU", {1}) == hip + "=0 " + rocr + "=1");
  CHECK(confinement(configured_host({{"GPU", 1}}, {{rocr, "5"}}), "GPU", {0}) == hip + "=0 " + rocr + "=5");
  CHECK_CONTAINS(error_for({{"GPU", 1}}, {{rocr, "1"}, {hip, "1"}}), rocr + "=\"1\" with " + hip);
}

TEST_CASE("ONEAPI_DEVICE_SELECTOR indexes the devices that ZE_AFFINITY_MASK lists") {
  const fake_host host;
  host.add_intel_gpus(4);
  const auto detect = [&](const variables& set) { return host.take_inventory(gw::probe::intel_gpu{}, set); };
  const std::string selector = "ONEAPI_DEVICE_SELECTOR", mask = "ZE_AFFINITY_MASK";
  for (const auto& [content, ids] : variables{{"level_zero:0,2", "0,2"},
                                              {"LEVEL_ZERO:GPU", "0,1,2,3"},
                                              {"*:*;!level_zero:1", "0,2,3"},
                                              {"!level_zero:0", "1,2,3"},
                                              {"!*:cpu", "0,1,2,3"},
                                              {"opencl:*", ""},
                                              {"*:cpu", ""},
                                              {"level_zero:1;*:1;cuda:0", "1"},
                                              {"level_zero:0.0,0.1,2.*", "0.0,0.1,2"}}) {
    INFO(content);
    CHECK(ids_of(detect({{selector, content}}), "GPU") == ids);
  }
  const auto found = detect({{mask, "3,1.1,0"}, {selector, "level_zero:1,2"}});
  CHECK(confinement(found, "GPU", {1, 0}) == selector + "=level_zero:gpu " + mask + "=1.1,3");
  CHECK(confinement(found, "GPU", {}) == selector + "=!level_zero:*;!opencl:gpu " + mask + "=");
}

TEST_CASE("confine sets each vendor's own variables") {
  const auto host = configured_host({{"GPU", 3}, {"neuron_cores", 12}, {"TPU", 8}, {"NPU", 12}, {"HPU", 2}},
                                    {{"CUDA_VISIBLE_DEVICES", "4,6,7"}, {"HABANA_VISIBLE_MODULES", "6,7"}});
  CHECK(confinement(host, "GPU", {1, 2}) == "CUDA_VISIBLE_DEVICES=6,7");
  CHECK(confinement(host, "neuron_cores", {10, 9, 2, 11, 0}) ==
        "-NEURON_RT_NUM_CORES NEURON_RT_VISIBLE_CORES=0,2,9-11");
  CHECK(confinement(host, "NPU", {10, 2}) == "ASCEND_RT_VISIBLE_DEVICES=2,10");
  CHECK(confinement(host, "HPU", {1}) == "HABANA_VISIBLE_MODULES=7");
  CHECK(confinement(host, "TPU", {}) == "TPU_VISIBLE_CHIPS=");
  CHECK(confinement(configured_host({{"TPU", 4}}), "TPU", {0, 1, 2, 3}) ==
        "-TPU_CHIPS_PER_HOST_BOUNDS -TPU_HOST_BOUNDS TPU_VISIBLE_CHIPS=0,1,2,3");
  CHECK(error_of([&] { confinement(host, "GPU", {3}); }).code() == gw::errc::out_of_range);
}

TEST_CASE("a part of a TPU host gets bounds of its own, even if it is all that the host offers") {
  const auto part = [](const char* bounds, const char* chips) {
    return fmt::format(
        "TPU_CHIPS_PER_HOST_BOUNDS={0} TPU_CHIPS_PER_PROCESS_BOUNDS={0} TPU_HOST_BOUNDS=1,1,1 "
        "TPU_PROCESS_BOUNDS=1,1,1 TPU_VISIBLE_CHIPS={1}",
        bounds, chips);
  };
  const fake_host host;
  for (int chip = 0; chip < 8; ++chip) host.write(fmt::format("dev/accel{}", chip), "");
  const auto whole = host.take_inventory(gw::probe::tpu{});
  CHECK(confinement(whole, "TPU", {3}) == part("1,1,1", "3"));
  CHECK(confinement(whole, "TPU", {2, 3}) == part("1,2,1", "2,3"));
  CHECK(confinement(whole, "TPU", {4, 5, 6, 7}) == part("2,2,1", "4,5,6,7"));
  const auto half = host.take_inventory(gw::probe::tpu{}, {{"TPU_VISIBLE_CHIPS", "4,5,6,7"}});
  CHECK(confinement(half, "TPU", {0, 1, 2, 3}) == part("2,2,1", "4,5,6,7"));
}

TEST_CASE("any resource can be configured, and invalid device counts are rejected") {
  const amounts given{{"CPU", 0.5}, {"memory", 1e9}, {"licence", 2.5}, {"RBLN", 2}, {"GPU", 0}};
  const auto host = configured_host(given);
  CHECK(host.resources() == given);
  CHECK(host.pool("licence") == nullptr);
  CHECK(confinement(host, "GPU", {}) == "CUDA_VISIBLE_DEVICES=");
  for (const double amount : {-1.0, 1.5, 1e12, std::numeric_limits<double>::quiet_NaN()}) {
    CHECK_CONTAINS(error_for({{"GPU", amount}}), "GPU=");
  }
}
