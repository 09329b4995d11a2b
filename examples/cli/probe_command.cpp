#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/json.hpp>
#include <gangway/core/detail/output_file.hpp>
#include <gangway/probe/automatic.hpp>
#include <gangway/probe/take_inventory.hpp>

#include "probe_command.hpp"
#include "text_table.hpp"

namespace cli {
namespace {

namespace gw = gangway;
using gw::detail::json_string;

std::string as_json(const gw::device_pool& pool, std::size_t index) {
  const gw::device& each = pool.devices[index];
  return fmt::format(R"({{"kind":{},"index":{},"id":{},"vendor":{},"model":{},"variable":{},"whole":{},)"
                     R"("memory_bytes":{},"numa_node":{},"near_cpus":[{}]}})",
                     json_string(pool.kind), index, json_string(each.id), json_string(pool.vendor),
                     json_string(each.model), json_string(pool.variable), pool.whole, each.memory_bytes, each.numa_node,
                     fmt::join(each.near_cpus, ","));
}

std::string as_json(const gw::inventory& host) {
  std::vector<std::string> resources, devices, labels, warnings;
  for (const auto& [name, amount] : host.resources())
    resources.push_back(fmt::format("{}:{}", json_string(name), amount));
  for (const auto& pool : host.pools) {
    for (std::size_t index = 0; index < pool.devices.size(); ++index) devices.push_back(as_json(pool, index));
  }
  for (const auto& [name, value] : host.labels) labels.push_back(json_string(name) + ':' + json_string(value));
  warnings.reserve(host.warnings.size());
  for (const auto& warning : host.warnings) warnings.push_back(json_string(warning));
  return fmt::format(R"({{"resources":{{{}}},"devices":[{}],"labels":{{{}}},"warnings":[{}]}})"
                     "\n",
                     fmt::join(resources, ","), fmt::join(devices, ","), fmt::join(labels, ","),
                     fmt::join(warnings, ","));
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
  if (timeout_seconds) context.until = std::chrono::seconds{*timeout_seconds};
  const gw::inventory host = gw::take_inventory(gw::probe::automatic{}, configured, context);
  gw::detail::write_file("-", json ? as_json(host) : as_tables(host));
  if (json) return 0;
  for (const auto& warning : host.warnings) fmt::print(stderr, "gangway: warning: {}\n", warning);
  return 0;
}

}  // namespace cli
