#pragma once

#include <cstddef>

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/probe/inventory_json.hpp>

namespace gangway {

GANGWAY_INLINE std::string to_json(const inventory& host) {
  std::vector<detail::json_object> devices;
  for (const device_pool& pool : host.pools) {
    for (std::size_t index = 0; const device& each : pool.devices) {
      detail::json_object& object = devices.emplace_back();
      object.add("kind", pool.kind).add("index", index++).add("id", each.id);
      object.add("vendor", pool.vendor)
          .add("model", each.model)
          .add("variable", pool.variable)
          .add("whole", pool.whole);
      object.add("memory_bytes", each.memory_bytes).add("numa_node", each.numa_node).add("near_cpus", each.near_cpus);
    }
  }
  detail::json_object document;
  document.add("resources", host.resources()).add("devices", devices);
  return document.add("labels", host.labels).add("warnings", host.warnings).json;
}

}  // namespace gangway
