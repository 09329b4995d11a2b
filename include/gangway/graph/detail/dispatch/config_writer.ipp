#pragma once

#include <array>
#include <string>
#include <vector>

#include <gangway/graph/detail/dispatch/config_writer.hpp>
#include <gangway/graph/detail/io/unpack.hpp>

namespace gangway::detail {

inline std::string original_id_list_of(const dataset::node_type& type) {
  return fmt::format("{}/{}.txt", original_id_lists, type.name);
}

inline void add_types_and_ranges(json_object& config, const dispatch_plan& plan, row_kind kind) {
  const id_ranges& ranges = ranges_of(plan, kind);
  json_object numbers, map;
  for (std::size_t type = 0; type < ranges.types(); ++type) {
    std::vector<std::array<std::int64_t, 2>> pairs;
    pairs.reserve(plan.partitions);
    for (std::uint32_t partition = 0; partition < plan.partitions; ++partition) {
      pairs.push_back({ranges.first(type, partition), ranges.end(type, partition)});
    }
    numbers.add(types_of(plan, kind)[type].name, type);
    map.add(types_of(plan, kind)[type].name, pairs);
  }
  const bool of_nodes = kind == row_kind::nodes;
  config.add(of_nodes ? "num_nodes" : "num_edges", ranges.total());
  config.add(of_nodes ? "ntypes" : "etypes", numbers).add(of_nodes ? "node_map" : "edge_map", map);
}

GANGWAY_INLINE void write_partition_config(const dispatch_plan& plan, const partition_writer& format) {
  json_object config, lists;
  config.add("graph_name", plan.graph.name.empty() ? "graph" : plan.graph.name).add("num_parts", plan.partitions);
  config.add("part_method", "custom").add("halo_hops", 1);
  add_types_and_ranges(config, plan, row_kind::nodes);
  add_types_and_ranges(config, plan, row_kind::edges);
  for (const auto& type : plan.graph.node_types) {
    if (type.original_ids.empty()) continue;
    lists.add(type.name, json_object{}.add("path", original_id_list_of(type)).add("strings", type.string_ids));
  }
  if (plan.graph.renumbered()) config.add(original_id_lists, lists);
  format.describe(config);
  file_layout{plan.output / partition_config_file}.put(config.json).put("\n").create();
}

GANGWAY_INLINE void copy_original_ids(const dispatch_plan& plan, std::size_t type) {
  const dataset::node_type& nodes = plan.graph.node_types[type];
  if (nodes.original_ids.empty()) return;
  const input_file list = unpacked(input_file{nodes.original_ids});
  const auto size = static_cast<std::int64_t>(list.size());
  file_layout file{plan.output / original_id_list_of(nodes)};
  const file_array bytes = file.reserve(size, 1);
  file.create();
  std::vector<char> block(1 << 20);
  for (std::int64_t at = 0; at < size; at += std::ssize(block)) bytes.write(at, list.read(at, block));
}

}  // namespace gangway::detail
