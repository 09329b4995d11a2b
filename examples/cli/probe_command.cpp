#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/probe/automatic.hpp>
#include <gangway/probe/take_inventory.hpp>

#include "probe_command.hpp"
#include "text_table.hpp"

namespace cli {
namespace {

namespace gw = gangway;
using gw::detail::json_object;

json_object as_json(const gw::device_pool& pool, std::size_t index) {
  const gw::device& each = pool.devices[index];
  json_object device;
  device.add("kind", pool.kind).add("index", index).add("id", each.id);
  device.add("vendor", pool.vendor).add("model", each.model).add("variable", pool.variable).add("whole", pool.whole);
  device.add("memory_bytes", each.memory_bytes).add("numa_node", each.numa_node).add("near_cpus", each.near_cpus);
  return device;
}

std::string as_json(const gw::inventory& host) {
  std::vector<json_object> devices;
  for (const auto& pool : host.pools) {
    for (std::size_t index = 0; index < pool.devices.size(); ++index) devices.push_back(as_json(pool, index));
  }
  json_object all;
  all.add("resources", host.resources()).add("devices", devices);
  return all.add("labels", host.labels).add("warnings", host.warnings).json + '\n';
}

std::string in_gibibytes(double bytes) { return fmt::format("{:.1f} GiB", bytes / (1 << 30)); }
std::string if_known(bool known, const std::string& text) { return known ? text : "-"; }

std::string as_tables(const gw::inventory& host) {
  text_table resources{"RESOURCE", "AMOUNT"};
  for (const auto& [name, amount] : host.resources()) {
    resources.add(name, name == "memory" ? in_gibibytes(amount) : fmt::to_string(amount));
  }
  text_table devices{"KIND", "INDEX", "ID", "MODEL", "MEMORY", "NUMA", "NEAR CPUS"};
  bool has_devices = false;
  for (const auto& pool : host.pools) {
    for (int index = 0; const auto& each : pool.devices) {
      has_devices = true;
      devices.add(pool.kind, index++, each.id, if_known(!each.model.empty(), each.model),
                  if_known(each.memory_bytes > 0, in_gibibytes(static_cast<double>(each.memory_bytes))),
                  if_known(each.numa_node >= 0, fmt::to_string(each.numa_node)),
                  if_known(!each.near_cpus.empty(), gw::detail::probing::as_ranges(each.near_cpus)));
    }
  }
  text_table labels{"LABEL", "VALUE"};
  for (const auto& [name, value] : host.labels) labels.add(name, value);
  return resources.text() + (has_devices ? '\n' + devices.text() : "") +
         (host.labels.empty() ? "" : '\n' + labels.text());
}

}  // namespace

int probe_command::run() const {
  if (!std::filesystem::is_directory(root)) gw::detail::fail(gw::errc::bad_input, "--root {} is not a folder", root);
  gw::probe_context context{.root = root};
  if (timeout) context.until = *timeout;
  const gw::inventory host = gw::take_inventory(gw::probe::automatic{}, configured, context);
  gw::detail::write_file("-", json ? as_json(host) : as_tables(host));
  if (json) return 0;
  for (const auto& warning : host.warnings) fmt::print(stderr, "gangway: warning: {}\n", warning);
  return 0;
}

}  // namespace cli
