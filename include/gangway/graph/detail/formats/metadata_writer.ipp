#pragma once

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/graph/detail/formats/metadata_writer.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<std::int64_t> chunk_sizes(std::int64_t count, std::size_t chunks) {
  std::vector<std::int64_t> sizes;
  for (even_split part{0, chunks}; part.index < chunks; ++part.index) {
    sizes.push_back(static_cast<std::int64_t>(part.end_in(count) - part.begin_in(count)));
  }
  return sizes;
}

GANGWAY_INLINE std::string format_metadata(const dataset& graph, const metadata_extras& extras) {
  const auto join = [](const auto& things, auto describe, std::string_view between = ", ") {
    std::string text;
    for (const auto& thing : things) text += fmt::format("{}{}", text.empty() ? "" : between, describe(thing));
    return text;
  };
  const auto chunks = graph.edge_types.front().chunks.size();
  const auto counts = [&](std::string_view what, const auto& types) {
    const auto sizes = [&](const auto& type) {
      return fmt::format("[{}]", join(chunk_sizes(type.count, chunks), std::identity{}));
    };
    return fmt::format("  \"{0}_type\": [{1}],\n  \"num_{0}s_per_type\": [{2}],\n  \"num_{0}s_per_chunk\": [{3}],\n",
                       what, join(types, [](const auto& type) { return json_string(type.name); }),
                       join(types, [](const auto& type) { return type.count; }), join(types, sizes));
  };
  const auto relative = [&](const std::filesystem::path& file) {
    return json_string(file.lexically_relative(graph.metadata.parent_path()).string());
  };
  const auto files = [&](const dataset::edge_type& edges) {
    return fmt::format(R"(    {}: {{"format": {{"name": "csv", "delimiter": {}}}, "data": [{}]}})",
                       json_string(edges.name), json_string(edges.delimiter), join(edges.chunks, relative));
  };
  const auto features = [&](std::string_view type, const std::vector<feature_files>& all) {
    const auto one = [&](const feature_files& feature) {
      return fmt::format(R"("{}": {{"format": {{"name": "numpy"}}, "data": [{}]}})", feature.name,
                         join(feature.files, relative));
    };
    return all.empty() ? "" : fmt::format("{}: {{{}}}", json_string(type), join(all, one));
  };

  std::string text = fmt::format("{{\n  \"graph_name\": {},\n", json_string(graph.name));
  if (!extras.imported_from.empty()) text += fmt::format("  \"imported_from\": \"{}\",\n", extras.imported_from);
  if (!extras.old_ids.empty()) text += fmt::format("  \"old_node_ids\": \"{}\",\n", extras.old_ids);
  if (graph.undirected) text += "  \"undirected\": true,\n";
  return text + fmt::format("{}{}  \"edges\": {{\n{}\n  }},\n  \"node_data\": {{{}}},\n  \"edge_data\": {{{}}}\n}}\n",
                            counts("node", graph.node_types), counts("edge", graph.edge_types),
                            join(graph.edge_types, files, ",\n"),
                            features(graph.node_types.front().name, extras.node_data),
                            features(graph.edge_types.front().name, extras.edge_data));
}

}  // namespace gangway::detail
