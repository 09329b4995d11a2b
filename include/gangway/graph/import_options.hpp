#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/graph/element_type.hpp>
#include <gangway/graph/progress.hpp>

namespace gangway {

/// The file, beside an imported dataset's metadata, whose row i is the original ID of node i of the type `_N`. For any
/// type, see `dataset::node_type::original_ids`.
inline constexpr std::string_view original_ids_file = "node_ids.txt";

/// Values to keep for each row that is imported.
struct feature_import {
  enum class role : std::uint8_t {
    feature,  ///< In the file's own type, or `float32` from text.
    label,    ///< `int64`. Class names are numbered in ascending order.
    mask,     ///< `bool`. A file of nothing but IDs lists the nodes for which it is true.
  };

  std::string name;
  /// Columns, and ranges such as `2-17` or `2-`, with commas between them. The default is the column called `name`,
  /// or else all columns of a file without IDs.
  std::string columns;
  role is = role::feature;
  std::optional<element_type> type;  ///< Replaces the role's.
};

/// A column is a name, or a number from 1. Errors name each option by its flag in `gangway import`.
struct import_options {
  enum class file_format : std::uint8_t {
    metis,
    edge_list,  ///< Text with a row for each edge or node.
    npy,
    edge_index,  ///< A `.npy` file with a column for each edge, as PyG has it.
    matrix_market,
    parquet,
  };

  /// By default METIS is recognized by a name that ends in `.graph`, `.mgraph` or `.metis`, and the others by their
  /// first bytes.
  std::optional<file_format> format;
  /// Each edge stands for both directions, as always in a METIS graph or a symmetric matrix.
  bool undirected = false;
  /// Numbers the IDs that occur from 0, in ascending order, and lists the originals. The default for text and Parquet.
  bool renumber = false;
  /// Keeps the IDs, and sets the number of nodes.
  std::optional<std::int64_t> nodes;

  progress_callback on_progress;
  /// Called if most nodes have no edge because the IDs were kept.
  std::function<void(std::string_view)> on_warning;

  bool keep_ids = false;    ///< The number of nodes is the largest ID plus one. The default for a `.npy` file.
  bool string_ids = false;  ///< IDs are strings even if they look like numbers.
  /// Whether text starts with a header. Needed only if the first row leaves that in doubt.
  std::optional<bool> header;
  std::string source_column;
  std::string destination_column;
  std::string edge_type;  ///< `source:relation:destination`. The default is `_N:_E:_N`.
  /// Also stores each edge reversed: in the same type, or between two node types in `destination:rev_relation:source`.
  bool reverse = false;

  std::string node_type;      ///< The files have a row for each node of this type, and not for each edge.
  std::string id_column;      ///< Of those nodes.
  std::filesystem::path ids;  ///< Or a list with the ID for each row.
  /// The files hold no IDs. Row i is for the node whose original ID is i or, without `node_type`, for edge i.
  bool by_row = false;

  std::vector<feature_import> features;
  std::string weight_column;   ///< Whole numbers below 2^31, which `cut` weighs the edges or the nodes by.
  std::optional<double> fill;  ///< The value for empty cells and for nodes without a row, which are otherwise errors.
  bool exact_labels = false;   ///< Class names may be numbers, or differ only in case or in a final period.

  bool replace = false;    ///< Starts the dataset anew, instead of adding to it.
  bool overwrite = false;  ///< The edges may take the place of those of their type that the dataset has.
};

}  // namespace gangway
