#pragma once

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/metadata_writer.hpp>
#include <gangway/graph/detail/io/even_split.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<std::int64_t> chunk_sizes(std::int64_t count, std::size_t chunks) {
  std::vector<std::int64_t> sizes;
  for (even_split part{0, chunks}; part.index < chunks; ++part.index) {
    sizes.push_back(static_cast<std::int64_t>(part.end_in(count) - part.begin_in(count)));
  }
  return sizes;
}

GANGWAY_INLINE bool is_metadata_key(std::string_view key) {
  const auto keys = words_of(
      "graph_name imported_from imported_files old_node_ids string_node_ids undirected reverse_edges node_type "
      "num_nodes_per_type num_nodes_per_chunk edge_type num_edges_per_type num_edges_per_chunk edges node_data "
      "edge_data");
  return std::ranges::count(keys, key) > 0;
}

/// Lays out JSON for people who read and edit it: a line for each key, and for each edge type.
class metadata_text {
 public:
  explicit metadata_text(const dataset& graph) : graph_{graph} {}

  std::string format(const metadata_extras& extras) && {
    add("graph_name", json_string(graph_.name));
    if (!extras.imported_from.empty()) add("imported_from", json_string(extras.imported_from));
    add_original_ids();
    if (graph_.undirected) add("undirected", "true");
    add_counts();
    const auto chunks = [&](const dataset::edge_type& edges) {
      return fmt::format("\n    {}: {}", json_string(edges.name), files_of(edges));
    };
    add("edges", fmt::format("{{{}\n  }}", join(graph_.edge_types, chunks, ",")));
    add("node_data", by_name(graph_.node_types, [&](const auto& type) { return features_of(type.features); }));
    add("edge_data", by_name(graph_.edge_types, [&](const auto& type) { return features_of(type.features); }));
    add_unless_empty("reverse_edges", by_name(graph_.edge_types, [](const dataset::edge_type& edges) {
                       return edges.reversed_in.empty() ? "" : json_string(edges.reversed_in);
                     }));
    for (const auto& [key, value] : extras.other_keys) add(key, value);
    if (!extras.imported_files.empty()) add("imported_files", paths(extras.imported_files));
    return fmt::format("{{\n{}\n}}\n", text_);
  }

 private:
  /// Leaves out what `describe` gives no text for.
  template <class Range, class Describe>
  static std::string join(const Range& things, Describe describe, std::string_view between = ", ") {
    std::string text;
    for (const auto& thing : things) {
      const std::string item = fmt::to_string(describe(thing));
      if (!item.empty()) text.append(text.empty() ? "" : between).append(item);
    }
    return text;
  }

  template <class Range, class Describe = std::identity>
  static std::string list(const Range& things, Describe describe = {}) {
    return '[' + join(things, describe) + ']';
  }

  template <class Range, class Describe>
  static std::string by_name(const Range& things, Describe describe) {
    const auto member = [&](const auto& thing) {
      const std::string value = describe(thing);
      return value.empty() ? value : json_string(thing.name) + ": " + value;
    };
    return '{' + join(things, member) + '}';
  }

  void add(std::string_view key, std::string_view value) {
    text_ += fmt::format("{}  {}: {}", text_.empty() ? "" : ",\n", json_string(key), value);
  }

  void add_unless_empty(std::string_view key, std::string_view object) {
    if (object != "{}") add(key, object);
  }

  std::string path_of(const std::filesystem::path& file) const {
    const std::string folder = graph_.metadata.parent_path() / "";
    const std::string& name = file.native();
    const bool inside = !folder.empty() && name.starts_with(folder);
    return json_string(name.substr(inside ? std::min(name.size(), name.find_first_not_of('/', folder.size())) : 0));
  }

  template <class Range>
  std::string paths(const Range& files) const {
    return list(files, [&](const auto& file) { return path_of(file); });
  }

  /// `Files` is an edge type or a feature.
  template <class Files>
  std::string files_of(const Files& files) const {
    using enum dataset::edge_format;
    const std::string format = files.format == csv     ? R"("csv", "delimiter": )" + json_string(files.delimiter)
                               : files.format == numpy ? R"("numpy")"
                                                       : R"("parquet")";
    return fmt::format(R"({{"format": {{"name": {}}}, "data": {}}})", format, paths(files.chunks));
  }

  std::string features_of(const std::vector<dataset::feature>& features) const {
    return features.empty() ? "" : by_name(features, [&](const auto& feature) { return files_of(feature); });
  }

  void add_original_ids() {
    const auto file_of = [&](const dataset::node_type& type) {
      return type.original_ids.empty() ? "" : path_of(type.original_ids);
    };
    if (graph_.renumbered()) {
      add("old_node_ids",
          graph_.node_types.size() == 1 ? file_of(graph_.node_types[0]) : by_name(graph_.node_types, file_of));
    }
    add_unless_empty("string_node_ids",
                     by_name(graph_.node_types, [](const auto& type) { return type.string_ids ? "true" : ""; }));
  }

  void add_counts() {
    const auto name = [](const auto& type) { return json_string(type.name); };
    const auto count = [](const auto& type) { return type.count; };
    const auto& edge_types = graph_.edge_types;
    const std::size_t chunks = std::max<std::size_t>(1, edge_types.empty() ? 1 : edge_types.front().chunks.size());
    add("node_type", list(graph_.node_types, name));
    add("num_nodes_per_type", list(graph_.node_types, count));
    add("num_nodes_per_chunk",
        list(graph_.node_types, [&](const auto& type) { return list(chunk_sizes(type.count, chunks)); }));
    add("edge_type", list(edge_types, name));
    add("num_edges_per_type", list(edge_types, count));
    if (std::ranges::any_of(edge_types, [](const auto& type) { return type.chunk_counts.empty(); })) return;
    add("num_edges_per_chunk", list(edge_types, [](const auto& type) { return list(type.chunk_counts); }));
  }

  const dataset& graph_;
  std::string text_;
};

GANGWAY_INLINE std::string format_metadata(const dataset& graph, const metadata_extras& extras) {
  return metadata_text{graph}.format(extras);
}

}  // namespace gangway::detail
