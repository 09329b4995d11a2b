#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <gangway/graph/limits.hpp>

#include "flags.hpp"
#include "graph_flags.hpp"
#include "import_command.hpp"

namespace cli {

/// Parses `NAME[=COLUMNS][:TYPE]`. A colon that no type follows is part of a column's name.
inline gangway::feature_import parse_feature(std::string text, gangway::feature_import::role role) {
  gangway::feature_import feature{.is = role};
  if (const auto colon = text.rfind(':'); colon != std::string::npos) {
    feature.type = gangway::element_type_named(text.substr(colon + 1));
    if (feature.type) text.erase(colon);
  }
  std::tie(feature.name, feature.columns) = key_and_value(text).value_or(std::pair{text, ""});
  return feature;
}

inline void add_import_format(CLI::App& flags, gangway::import_options& options) {
  static const std::vector<std::string> names{"metis", "edgelist", "npy", "edge-index", "mtx", "parquet"};
  const auto store = [&options](const std::string& name) {
    options.format = static_cast<gangway::import_options::file_format>(std::ranges::find(names, name) - names.begin());
  };
  add_value(flags, "--format", "", store, "By default it follows from the file's name and first bytes")
      ->check(CLI::IsMember(names));
  auto* header =
      flags.add_flag_callback("--header", [&options] { options.header = true; }, "The first row names the columns");
  flags.add_flag_callback(
           "--no-header", [&options] { options.header = false; }, "The first row is data")
      ->excludes(header);
}

inline void add_import_ids(CLI::App& flags, gangway::import_options& options) {
  auto* nodes = add_number<std::int64_t>(flags, "--nodes", options.nodes, 1, gangway::max_graph_size,
                                         "Keep the IDs, which must be below N");
  auto* keep = flags.add_flag("--keep-ids", options.keep_ids,
                              "Keep the IDs, with nodes up to the largest; the default for .npy");
  flags.add_flag("--renumber", options.renumber, "Renumber the nodes from 0; the default for text and Parquet")
      ->excludes(nodes, keep);
  flags.add_flag("--string-ids", options.string_ids, "The IDs are strings, even those that look like numbers")
      ->excludes(nodes, keep);
}

inline void add_import_edges(CLI::App& flags, gangway::import_options& options) {
  add_text(flags, "--src", "COLUMN", options.source_column, "The sources: a column's name, or its number from 1");
  add_text(flags, "--dst", "COLUMN", options.destination_column, "The destinations");
  add_text(flags, "--edge-type", "SRC:RELATION:DST", options.edge_type, "The type of the edges (default _N:_E:_N)");
  auto* undirected =
      flags.add_flag("--undirected", options.undirected, "Each edge stands for both directions, as in METIS");
  flags.add_flag("--reverse", options.reverse, "Also store each edge reversed")->excludes(undirected);
}

inline void add_import_features(CLI::App& flags, gangway::import_options& options) {
  auto* type = add_text(flags, "--node-type", "TYPE", options.node_type, "The rows are nodes of this type, such as _N")
                   ->excludes("--edge-type");
  auto* id = add_text(flags, "--id", "COLUMN", options.id_column, "The IDs of those nodes")->needs(type);
  auto* ids =
      add_text(flags, "--ids", "FILE", options.ids, "Or a list with the ID for each row")->needs(type)->excludes(id);
  flags.add_flag("--by-row", options.by_row, "Row i is for the node with the ID i, or for edge i of --edge-type")
      ->excludes(id, ids);
  const auto add_role = [&](const char* name, gangway::feature_import::role role, const char* help) {
    const auto store = [&options, role](const std::string& text) {
      options.features.push_back(parse_feature(text, role));
    };
    add_value(flags, name, "NAME[=COLUMNS][:TYPE]", store, help)->trigger_on_parse();
  };
  using enum gangway::feature_import::role;
  add_role("--feature", feature, "Keep these columns, such as a,b or 2-17; text becomes float32");
  add_role("--label", label, "The same as int64; class names are numbered");
  add_role("--mask", mask, "The same as bool, or true for the nodes in a list of IDs");
  flags.add_flag("--exact-labels", options.exact_labels,
                 "Take class names as they are, even `red` beside `Red` or `7`");
  add_text(flags, "--weight", "COLUMN", options.weight_column, "Whole numbers to weigh the edges or the nodes by");
  const auto store_fill = [&options](const std::string& text) {
    constexpr double most = std::numeric_limits<double>::max();
    options.fill = text == "nan" ? std::numeric_limits<double>::quiet_NaN() : parse_in_range(text, -most, most);
    if (!options.fill) throw CLI::ValidationError{"--fill", text + " is neither a number nor nan"};
  };
  add_value(flags, "--fill", "VALUE", store_fill, "The value for empty cells, and for nodes without a row");
}

inline void add_import(CLI::App& app, action& chosen) {
  const auto [flags, given] =
      add<import_command>(app, chosen, "import", "Make a dataset from files of edges and features, or add to one");
  const auto store_files = [&files = given.files](const CLI::results_t& names) {
    if (std::ranges::count(names, "") > 0) throw CLI::ValidationError{"file", "the value is empty"};
    files.assign(names.begin(), names.end());
    return true;
  };
  flags.add_option("file", store_files, "Text, .npy, Parquet, METIS or Matrix Market, packed or not; a folder; or -")
      ->type_name("FILE")
      ->expected(1, -1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->allow_extra_args()
      ->required();
  add_folder(flags, "--dataset", given.dataset, "The folder of the dataset")->required();
  flags.add_flag("--replace", given.options.replace, "Start the dataset anew, instead of adding to it");
  flags.add_flag("--overwrite", given.options.overwrite, "Replace the edges of this type that the dataset has");
  add_import_format(flags, given.options);
  add_import_edges(flags, given.options);
  add_import_ids(flags, given.options);
  add_import_features(flags, given.options);
}

}  // namespace cli
