#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/detail/vendor_pools.hpp>
#include <gangway/probe/detail/vendor_tool.hpp>
#include <gangway/probe/neuron.hpp>

namespace gangway::detail::probing {

/// Adds the cores of one device that `neuron-ls` lists. Older versions print a count but no core IDs.
inline void add_neuron_cores(const json_value& chip, const std::string& model, std::vector<device>& cores) {
  const auto count = chip["nc_count"].integer(0, max_devices - std::ssize(cores));
  if (count == 0) return;
  device core{.model = model};
  if (const auto size = chip.find("memory_size"); size && size->is_number())
    core.memory_bytes = size->integer(0) / count;
  if (const auto cpus = chip.find("cpu_affinity"); cpus && cpus->is_text())
    core.near_cpus = parse_cpu_list(cpus->text());
  if (const auto node = chip.find("numa_node")) {
    core.numa_node = parse_integer<int>(node->is_text() ? node->text() : node->dump()).value_or(-1);
  }
  const auto address = chip.find("bdf");
  const auto listed = chip.find("neuroncore_ids");
  const auto ids = listed && listed->is_array() ? listed->items() : std::vector<json_value>{};
  for (int index = 0; index < count; ++index) {
    core.id = std::to_string(std::ssize(ids) == count ? ids[index].integer(0, max_devices - 1) : std::ssize(cores));
    if (address && address->is_text()) core.hardware_id = fmt::format("{}/{}", address->text(), index);
    cores.push_back(core);
  }
}

}  // namespace gangway::detail::probing

namespace gangway::probe {

GANGWAY_INLINE inventory neuron::detect(const probe_context& context) {
  namespace probing = detail::probing;
  const auto chips = probing::numbered_entries(context.root / "sys/devices/virtual/neuron_device", "neuron");
  const auto output = probing::run_vendor_tool(context, {.program = "neuron-ls", .arguments = {"--json-output"}},
                                               "/opt/aws/neuron/bin");
  if (!output && chips.empty()) return {};
  if (!output) detail::fail(errc::system, "the Neuron kernel module reports devices, but 'neuron-ls' is not on PATH");
  const auto model =
      chips.empty() ? "" : probing::read_attribute(chips.begin()->second / "info/architecture/device_name");
  const auto listing = detail::json_value::parse(*output, "the output of 'neuron-ls'");
  std::vector<device> cores;
  for (const auto& chip : (listing.is_object() ? listing["devices"] : listing).items()) {
    probing::add_neuron_cores(chip, model.empty() ? "aws-neuron-core" : model, cores);
  }
  probing::sort_by_id(cores);
  return probing::make_inventory(probing::neuron_pool(), std::move(cores));
}

}  // namespace gangway::probe
