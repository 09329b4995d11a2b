#pragma once

#include <algorithm>
#include <array>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/import/chunk_writer.hpp>
#include <gangway/graph/detail/import/edge_files.hpp>
#include <gangway/graph/detail/import/edge_import.hpp>

namespace gangway::detail {

/// Whether importing these edges again makes up for the loss of a feature.
inline bool comes_again(const dataset::feature& feature, const import_options& options, std::string_view began_as) {
  if (is_weight_feature(feature.name) && began_as == "metis") return true;
  if (feature.name == matrix_value_feature && began_as == "mtx") return true;
  if (feature.name == edge_weight_feature) return !options.weight_column.empty();
  return std::ranges::count(options.features, feature.name, &feature_import::name) > 0;
}

/// Removes the edges of an earlier import of this type. If the dataset has nothing else, its nodes go too.
inline void remove_earlier_edges(dataset_editor& editor, const std::string& name, const import_options& options) {
  dataset& graph = editor.graph();
  const auto* const earlier = find_named(graph.edge_types, name);
  if (earlier == nullptr) {
    if (!options.edge_type.empty() || graph.node_types.empty() || find_named(graph.node_types, default_node_type))
      return;
    fail(errc::invalid_argument, "{} {}has node types such as '{}'. Add to it with --edge-type, or choose a new folder",
         graph.metadata.string(), editor.imported_from().empty() ? "is not from an import, and " : "",
         graph.node_types.front().name);
  }
  const std::string reversed = earlier->reversed_in;
  const auto goes = [&](const dataset::edge_type& edges) { return edges.name == name || edges.name == reversed; };
  for (const dataset::edge_type& edges : graph.edge_types) {
    if (edges.reversed_in == name && !goes(edges)) {
      fail(errc::invalid_argument, "{} holds the reverse edges of {}; import those instead", name, edges.name);
    }
    if (!goes(edges)) continue;
    editor.discard_all(edges.chunks, "the edge type " + edges.name);
    for (const dataset::feature& feature : edges.features) {
      if (!comes_again(feature, options, editor.imported_from())) {
        fail(errc::invalid_argument,
             "importing {} again would erase its feature {}. Import that with it, or start anew with --replace",
             edges.name, feature.name);
      }
      editor.discard_all(feature.chunks, "the feature " + feature.name);
    }
  }
  std::erase_if(graph.edge_types, goes);
  const auto has_more = [&](const dataset::node_type& nodes) {
    return std::ranges::any_of(nodes.features, [&](const dataset::feature& feature) {
      return !is_weight_feature(feature.name) || editor.imported_from() != "metis";
    });
  };
  const bool began_with_edges = !editor.imported_from().empty() && editor.imported_from() != "nodes";
  const bool is_all = began_with_edges && graph.edge_types.empty() && std::ranges::none_of(graph.node_types, has_more);
  // A second file may be meant to add edges. Only a plain graph that replaces another leaves no doubt.
  if (!options.overwrite && !(is_all && options.edge_type.empty())) {
    fail(errc::invalid_argument,
         "{} has the edges {} already. To have those and these, name all their files in one import; to have only "
         "these, give --overwrite",
         graph.metadata.string(), name);
  }
  if (is_all) editor.start_anew();
}

/// `undirected` is a property of the whole dataset.
inline void set_direction(dataset& graph, const dataset::edge_type& edges, bool undirected) {
  if (undirected && edges.source != edges.destination) {
    fail(errc::invalid_argument, "{} joins two node types, so it cannot be undirected. Give --reverse", edges.name);
  }
  if (!graph.edge_types.empty() && undirected != graph.undirected) {
    fail(errc::invalid_argument,
         "the edges in {} are {}, and those of {} are not. To mix the two, import undirected ones with --reverse{}",
         graph.metadata.string(), undirected ? "directed" : "undirected", edges.name,
         undirected ? "" : "; if these are undirected too, give --undirected");
  }
  graph.undirected = undirected;
}

inline void add_reverse_edges(dataset_editor& editor, dataset::edge_type& edges, const imported_rows& rows,
                              const import_options& options) {
  edges.reversed_in = edges.name;
  if (edges.source == edges.destination) {
    return write_edge_chunks(editor, edges, rows.ids[1], rows.ids[0], options.on_progress);
  }
  const auto words = words_of(edges.name, ":");
  edges.reversed_in = fmt::format("{}:rev_{}:{}", words[2], words[1], words[0]);
  auto& types = editor.graph().edge_types;
  if (find_named(types, edges.reversed_in) != nullptr) {
    fail(errc::invalid_argument, "--reverse would replace {}, which the dataset has already", edges.reversed_in);
  }
  dataset::edge_type reversed{edges.reversed_in, edges.destination, edges.source};
  write_edge_chunks(editor, reversed, rows.ids[1], rows.ids[0], options.on_progress);
  types.push_back(std::move(reversed));
}

GANGWAY_INLINE void import_edges(const source_files& sources, const import_options& options, dataset_editor& editor) {
  dataset& graph = editor.graph();
  const std::string name = options.edge_type.empty() ? std::string{default_edge_type} : options.edge_type;
  const auto* const earlier = find_named(graph.edge_types, name);
  const auto old_place = earlier != nullptr ? earlier - graph.edge_types.data() : std::ssize(graph.edge_types);
  remove_earlier_edges(editor, name, options);
  const bool is_new = graph.node_types.empty();

  edge_files files{name, options, editor};
  sources.for_each([&](input_file file) { files.read(std::move(file)); });
  files.finish(sources.name());
  if (is_new) editor.imported_from() = files.format_name();

  dataset::edge_type edges{name, files.node_type_at(0), files.node_type_at(1)};
  set_direction(graph, edges, (options.undirected || files.is_undirected()) && !options.reverse);
  const imported_rows& rows = files.rows();
  write_edge_chunks(editor, edges, rows.ids[0], rows.ids[1], options.on_progress);
  const auto place = std::min(old_place, std::ssize(graph.edge_types));
  if (options.reverse) add_reverse_edges(editor, edges, rows, options);
  dataset::edge_type& added = *graph.edge_types.insert(graph.edge_types.begin() + place, std::move(edges));
  for (const feature_values& feature : rows.features) write_edge_feature(editor, added, feature);
  for (const feature_values& feature : files.node_features()) {
    write_node_feature(editor, graph.node_types[added.source], feature);
  }
}

}  // namespace gangway::detail
