#pragma once

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/lookup/partition_config.hpp>

namespace gangway::detail {

/// The JSON keys that describe either the nodes or the edges.
struct config_keys {
  std::string_view map, types, dtype, total;
  std::string_view only_type;  ///< DGL's name for the type of a graph that has one.
};

struct listed_type {
  std::string name;
  std::vector<json_value> ranges;
};

/// The map's types, ordered by their declared IDs. The order of the JSON keys is irrelevant.
inline std::vector<listed_type> listed_types(const json_value& config, const config_keys& keys) {
  const json_value map = config[keys.map];
  if (map.is_text()) map.reject("names a file with a row for each ID, and only a partitioning into ranges can be read");
  if (map.is_array()) return {{std::string{keys.only_type}, map.items()}};

  const auto members = map.members();
  if (members.size() == 1 && !config.find(keys.types)) return {{members[0].first, members[0].second.items()}};

  const json_value type_ids = config[keys.types];
  const auto declared = type_ids.members();
  if (declared.size() != members.size()) {
    map.reject(fmt::format("has {} types, but {} has {}", members.size(), keys.types, declared.size()));
  }
  std::vector<listed_type> types(declared.size());
  std::vector<bool> taken(declared.size());
  std::set<std::string_view> names;
  for (const auto& [name, id] : declared) {
    const auto type = static_cast<std::size_t>(id.integer(0, std::ssize(declared) - 1));
    if (taken[type]) id.reject(fmt::format("is {}, which is also the ID of {}", type, excerpt(types[type].name)));
    if (!names.insert(name).second) id.reject("is listed twice");
    taken[type] = true;
    types[type] = {name, map[name].items()};
  }
  return types;
}

inline std::int64_t largest_id_bound(const json_value& config, const config_keys& keys) {
  const auto dtype = config.find(keys.dtype);
  if (!dtype || dtype->text() == "int64") return INT64_MAX;
  if (dtype->text() != "int32") dtype->reject(fmt::format("should be int32 or int64, but is {}", dtype->dump()));
  return INT32_MAX;
}

/// A `[begin, end]` pair or, in old files, only the end.
inline id_range read_id_range(const json_value& range, std::int64_t previous_end, std::int64_t largest) {
  if (!range.is_array()) return {previous_end, range.integer(previous_end, largest)};
  const auto bounds = range.items();
  if (bounds.size() != 2) range.reject(fmt::format("should be a pair [begin, end], but is {:.60}", range.dump()));
  return {bounds[0].integer(0, largest), bounds[1].integer(0, largest)};
}

inline partition_map read_partition_map(const json_value& config, const config_keys& keys) {
  const auto partitions = static_cast<std::size_t>(config["num_parts"].integer(1, max_partitions));
  const std::int64_t largest = largest_id_bound(config, keys);
  const auto types = listed_types(config, keys);
  std::vector<std::string> names;
  for (const auto& [name, listed] : types) {
    names.push_back(name);
    if (listed.size() == partitions) continue;
    config[keys.map].reject(
        fmt::format("has {} ranges for {}, but num_parts is {}", listed.size(), excerpt(name), partitions));
  }

  std::vector<std::vector<id_range>> ranges(types.size());
  std::int64_t end = 0;
  for (std::size_t i = 0; i < partitions * types.size(); ++i) {
    const std::size_t type = i % types.size();
    end = ranges[type].emplace_back(read_id_range(types[type].ranges[i / types.size()], end, largest)).end;
  }
  if (const auto total = config.find(keys.total); total && total->integer() != end) {
    total->reject(fmt::format("is {}, but {} ends at {}", total->integer(), keys.map, end));
  }
  try {
    return {std::move(names), ranges};
  } catch (const error& failure) {
    config[keys.map].reject(fmt::format("has ranges that overlap or leave a gap: {}", failure.what()));
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE partition_book read_partition_book(const std::filesystem::path& file) {
  const auto config = detail::json_value::load(file);
  const auto name = config.find("graph_name");
  auto nodes = detail::read_partition_map(config, {"node_map", "ntypes", "node_map_dtype", "num_nodes", "_N"});
  auto edges = detail::read_partition_map(config, {"edge_map", "etypes", "edge_map_dtype", "num_edges", "_N:_E:_N"});
  return {name ? name->text() : "", std::move(nodes), std::move(edges)};
}

}  // namespace gangway
