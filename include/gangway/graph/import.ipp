#pragma once

#include <algorithm>
#include <set>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/import/edge_import.hpp>
#include <gangway/graph/detail/import/feature_import.hpp>
#include <gangway/graph/import.hpp>

namespace gangway::detail {

/// Types and features become names of files, and parts of DGL's keys.
inline void require_plain_name(std::string_view name, std::string_view flag) {
  const auto is_banned = [](char each) { return each == '/' || each == ':' || static_cast<unsigned char>(each) < ' '; };
  if (!name.empty() && name.size() <= 64 && !name.starts_with('.') && std::ranges::none_of(name, is_banned)) return;
  fail(errc::invalid_argument, "{} needs names of 1 to 64 bytes with no '/', ':' or leading '.', but has {}", flag,
       excerpt(name));
}

inline void validate_import_names(const import_options& options) {
  if (!options.node_type.empty()) require_plain_name(options.node_type, "--node-type");
  if (!options.edge_type.empty()) {
    const auto words = words_of(options.edge_type, ":");
    if (words.size() != 3 || std::ranges::count(options.edge_type, ':') != 2) {
      fail(errc::invalid_argument, "--edge-type should be SRC:RELATION:DST, but is {}", excerpt(options.edge_type));
    }
    for (const auto word : words) require_plain_name(word, "--edge-type");
  }
  std::set<std::string_view> names;
  for (const feature_import& feature : options.features) {
    require_plain_name(feature.name, "a feature");
    if (is_weight_feature(feature.name)) fail(errc::invalid_argument, "{} is reserved; give --weight", feature.name);
    if (!names.insert(feature.name).second) fail(errc::invalid_argument, "the feature {} is given twice", feature.name);
  }
}

inline void validate_import_options(const import_options& options) {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) fail(errc::invalid_argument, "{}", rule);
  };
  if (options.nodes && (*options.nodes < 1 || *options.nodes > max_graph_size)) {
    fail(errc::invalid_argument, "the node count ({}) must be from 1 to 2^56", *options.nodes);
  }
  const bool keeps = options.nodes || options.keep_ids;
  const bool of_nodes = !options.node_type.empty();
  const bool has_values = !options.features.empty() || !options.weight_column.empty();
  const bool shapes_edges =
      !options.source_column.empty() || !options.destination_column.empty() || options.undirected || options.reverse;
  const int id_sources = !options.id_column.empty() + !options.ids.empty() + options.by_row;
  require(!keeps || (!options.renumber && !options.string_ids),
          "--nodes and --keep-ids cannot be combined with --renumber or --string-ids");
  require(!options.undirected || !options.reverse, "--undirected stores each edge once, and --reverse twice: give one");
  require(!of_nodes || options.edge_type.empty(), "an import is of one --node-type or of one --edge-type, not both");
  require(!shapes_edges || (!of_nodes && !options.by_row),
          "--src, --dst, --undirected and --reverse are for files of edges, and not for --node-type or --by-row");
  require(of_nodes || (options.id_column.empty() && options.ids.empty()), "--id and --ids need --node-type");
  require(id_sources <= 1, "give only one of --id, --ids and --by-row");
  require(has_values || (!options.by_row && !options.fill),
          "--by-row and --fill need --feature, --label, --mask or --weight");
  validate_import_names(options);
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE dataset import_dataset(std::span<const std::filesystem::path> files, const std::filesystem::path& folder,
                                      const import_options& options) {
  detail::validate_import_options(options);
  const detail::source_files sources{files, folder};
  auto inputs = sources.paths();
  if (!options.ids.empty()) inputs.push_back(options.ids);
  detail::dataset_editor editor{folder, inputs, sources.graph_name()};
  if (options.replace) editor.start_anew();
  if (!options.node_type.empty()) {
    detail::import_nodes(sources, options, editor);
  } else if (options.by_row) {
    detail::import_edge_features(sources, options, editor);
  } else {
    detail::import_edges(sources, options, editor);
  }
  return editor.commit();
}

}  // namespace gangway
