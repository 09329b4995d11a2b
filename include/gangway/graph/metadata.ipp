#pragma once

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/io/folder_commit.hpp>
#include <gangway/graph/metadata.hpp>

namespace gangway::detail {

struct declared_count {
  std::int64_t total = 0;
  std::vector<std::int64_t> chunks;
};

/// The position of each name in a list.
using name_index = std::map<std::string, std::size_t, std::less<>>;

inline std::vector<json_value> one_for_each_type(const json_value& list, std::size_t types) {
  auto items = list.items();
  if (items.size() != types) list.reject(fmt::format("has {} entries for {} types", items.size(), types));
  return items;
}

/// Reads `num_<what>_per_type`, or the older `num_<what>_per_chunk`, or both if they agree.
inline std::vector<declared_count> read_counts(const json_value& root, std::string_view what, std::size_t types) {
  const auto per_type = root.find(fmt::format("num_{}_per_type", what));
  const auto per_chunk = root.find(fmt::format("num_{}_per_chunk", what));
  if (!per_type && !per_chunk && types > 0) {
    root.reject(fmt::format("has neither num_{0}_per_type nor num_{0}_per_chunk", what));
  }
  const auto totals = per_type ? one_for_each_type(*per_type, types) : std::vector<json_value>{};
  const auto chunk_lists = per_chunk ? one_for_each_type(*per_chunk, types) : std::vector<json_value>{};

  std::vector<declared_count> counts(types);
  std::int64_t remaining = max_graph_size;
  for (std::size_t type = 0; type < types; ++type) {
    auto& [total, chunks] = counts[type];
    if (per_chunk) {
      for (const auto& chunk : chunk_lists[type].items())
        total += chunks.emplace_back(chunk.integer(0, remaining - total));
    }
    if (per_type) {
      const auto declared = totals[type].integer(0, remaining);
      if (per_chunk && declared != total) {
        totals[type].reject(fmt::format("is {}, but num_{}_per_chunk[{}] adds up to {}", declared, what, type, total));
      }
      total = declared;
    }
    remaining -= total;
  }
  return counts;
}

inline std::vector<json_value> read_type_names(const json_value& list) {
  auto names = list.items();
  if (names.size() > max_graph_types) list.reject(fmt::format("is over the limit of {} types", max_graph_types));
  return names;
}

inline name_index index_names(const std::vector<json_value>& names) {
  name_index index;
  for (const auto& name : names) {
    if (!index.emplace(name.text(), index.size()).second) name.reject(fmt::format("repeats {}", name.dump()));
  }
  return index;
}

inline std::string read_node_name(const json_value& entry) {
  auto name = entry.text();
  // The name is used as a file name, and within the names of edge types.
  if (name.empty() || name.find_first_of(std::string_view{"/:\0", 3}) != std::string::npos) {
    entry.reject(fmt::format("should be a name without '/' or ':', but is {}", entry.dump()));
  }
  return name;
}

/// `Files` is an edge type or a feature.
template <class Files>
void read_format(const json_value& format, Files& files) {
  using enum dataset::edge_format;
  const auto name = format["name"].text();
  if (name != "csv" && name != "numpy" && name != "parquet") {
    format["name"].reject(fmt::format("should be csv, numpy or parquet, but is {}", excerpt(name)));
  }
  files.format = name == "csv" ? csv : name == "numpy" ? numpy : parquet;
  const auto delimiter = format.find("delimiter");
  if (files.format != csv || !delimiter) return;
  files.delimiter = delimiter->text();
  if (files.delimiter.empty() || files.delimiter.find_first_of("0123456789\r\n") != std::string::npos) {
    delimiter->reject(fmt::format("cannot separate numbers: it is {}", delimiter->dump()));
  }
}

inline dataset::edge_type read_edge_type(const json_value& entry, const name_index& node_types) {
  dataset::edge_type edges{.name = entry.text()};
  const auto words = words_of(edges.name, ":");
  if (words.size() != 3) entry.reject(fmt::format("should be source:relation:destination, but is {}", entry.dump()));
  const auto node_type_named = [&](std::string_view name) {
    const auto found = node_types.find(name);
    if (found == node_types.end()) entry.reject(fmt::format("names {}, which node_type lacks", excerpt(name)));
    return found->second;
  };
  edges.source = node_type_named(words[0]);
  edges.destination = node_type_named(words[2]);
  return edges;
}

inline std::vector<std::filesystem::path> read_paths(const json_value& list, const dataset& graph) {
  std::vector<std::filesystem::path> paths;
  for (const auto& path : list.items()) paths.push_back(graph.metadata.parent_path() / path.text());
  return paths;
}

inline void read_chunks(const json_value& root, const name_index& edge_types, dataset& graph) {
  if (edge_types.empty() && !root.find("edges")) return;
  const auto described = root["edges"];
  auto missing = edge_types;
  std::size_t chunks = 0;
  for (const auto& [name, files] : described.members()) {
    if (!edge_types.contains(name)) files.reject("is not listed in edge_type");
    if (missing.erase(name) == 0) files.reject("is given twice");
    auto& edges = graph.edge_types[edge_types.at(name)];
    read_format(files["format"], edges);
    edges.chunks = read_paths(files["data"], graph);
    chunks += edges.chunks.size();
    if (chunks > max_edge_chunks) described.reject(fmt::format("is over the limit of {} chunks", max_edge_chunks));
  }
  if (!missing.empty()) described.reject(fmt::format("lacks the key {}", excerpt(missing.begin()->first)));
}

/// Calls `visit` with the index and the value of each type that `object` has as a key.
template <class Visit>
void for_each_type(const std::optional<json_value>& object, const name_index& types, Visit visit) {
  if (!object || !object->is_object()) return;
  for (const auto& [name, value] : object->members()) {
    if (types.contains(name)) {
      visit(types.at(name), value);
    } else if (!value.is_object() || !value.members().empty()) {
      value.reject("is not a type of this graph");
    }
  }
}

inline std::vector<dataset::feature> read_features(const json_value& described, const dataset& graph) {
  std::vector<dataset::feature> features;
  if (described.is_null()) return features;
  name_index names;
  for (const auto& [name, files] : described.members()) {
    if (!names.emplace(name, names.size()).second) files.reject("is given twice");
    features.push_back({.name = name, .chunks = read_paths(files["data"], graph)});
    read_format(files["format"], features.back());
  }
  return features;
}

inline void read_node_data(const json_value& root, const name_index& node_types, dataset& graph) {
  for_each_type(root.find("node_data"), node_types, [&](std::size_t type, const json_value& described) {
    auto& nodes = graph.node_types[type];
    nodes.features = read_features(described, graph);
    for (const auto& feature : nodes.features) {
      if (feature.name != node_size_feature && feature.name != node_weight_feature) continue;
      if (feature.chunks.size() != 1) described[feature.name]["data"].reject("should name one file");
      (feature.name == node_size_feature ? nodes.sizes : nodes.weights) = feature.chunks.front();
    }
  });
}

inline void read_edge_data(const json_value& root, const name_index& edge_types, dataset& graph) {
  for_each_type(root.find("edge_data"), edge_types, [&](std::size_t type, const json_value& described) {
    auto& edges = graph.edge_types[type];
    edges.features = read_features(described, graph);
    for (const auto& feature : edges.features) {
      if (feature.name != edge_weight_feature) continue;
      edges.weights = feature.chunks;
      if (edges.weights.size() == edges.chunks.size()) continue;
      described[feature.name]["data"].reject("should name one file for each chunk of edges");
    }
  });
  for_each_type(root.find("reverse_edges"), edge_types, [&](std::size_t type, const json_value& reverse) {
    if (!edge_types.contains(reverse.text())) reverse.reject("is not listed in edge_type");
    graph.edge_types[type].reversed_in = reverse.text();
  });
}

/// `old_node_ids` names a file for each renumbered type, or is just the file of the first.
inline void read_original_id_files(const json_value& root, const name_index& node_types, dataset& graph) {
  const auto files = root.find("old_node_ids");
  const auto take = [&](std::size_t type, const json_value& file) {
    graph.node_types[type].original_ids = graph.metadata.parent_path() / file.text();
  };
  if (files && !files->is_object()) take(0, *files);
  for_each_type(files, node_types, take);
  for_each_type(root.find("string_node_ids"), node_types,
                [&](std::size_t type, const json_value& flag) { graph.node_types[type].string_ids = flag.boolean(); });
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE dataset read_dataset(const std::filesystem::path& path) {
  std::error_code ignored;
  detail::finish_interrupted_commit(path.filename() == "metadata.json" ? path.parent_path() : path);
  dataset graph{.metadata = is_regular_file(path, ignored) ? path : path / "metadata.json"};
  const auto root =
      detail::json_value::parse(detail::read_file(graph.metadata, detail::max_metadata_bytes), graph.metadata.string());
  if (!root.find("node_type") && root.find("node_map")) {
    root.reject("is a partition config, not the metadata of a chunked graph");
  }
  if (const auto name = root.find("graph_name")) graph.name = name->text();
  if (const auto undirected = root.setting("undirected")) graph.undirected = undirected->boolean();

  const auto node_names = detail::read_type_names(root["node_type"]);
  if (node_names.empty()) root["node_type"].reject("is empty");
  const auto node_counts = detail::read_counts(root, "nodes", node_names.size());
  for (std::size_t type = 0; type < node_names.size(); ++type) {
    graph.node_types.push_back({detail::read_node_name(node_names[type]), node_counts[type].total});
  }

  const auto edge_names =
      root.find("edge_type") ? detail::read_type_names(root["edge_type"]) : std::vector<detail::json_value>{};
  const auto edge_counts = detail::read_counts(root, "edges", edge_names.size());
  const auto node_types = detail::index_names(node_names);
  const auto edge_types = detail::index_names(edge_names);
  for (std::size_t type = 0; type < edge_names.size(); ++type) {
    auto edges = detail::read_edge_type(edge_names[type], node_types);
    edges.count = edge_counts[type].total;
    edges.chunk_counts = edge_counts[type].chunks;
    graph.edge_types.push_back(std::move(edges));
  }
  detail::read_chunks(root, edge_types, graph);
  detail::read_node_data(root, node_types, graph);
  detail::read_edge_data(root, edge_types, graph);
  detail::read_original_id_files(root, node_types, graph);
  return graph;
}

}  // namespace gangway
