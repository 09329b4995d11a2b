#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/text/declared_sizes.hpp>
#include <gangway/graph/detail/import/node_numbering.hpp>

namespace gangway::detail {

/// The edge feature that the values of a Matrix Market file become.
inline constexpr std::string_view matrix_value_feature = "value";

/// Reads the files of one edge type, in any format, and numbers their nodes.
class edge_files {
 public:
  /// `options` and `editor` must outlive it.
  edge_files(std::string_view edge_type, const import_options& options, dataset_editor& editor);

  void read(input_file file);

  /// Call it after the last file. The rows then have typed IDs, and the dataset has their nodes.
  void finish(std::string_view source);

  const imported_rows& rows() const { return rows_; }
  const std::vector<feature_values>& node_features() const { return node_features_; }
  std::size_t node_type_at(std::size_t end) const { return numbering_at(end).type(); }
  bool is_undirected() const { return undirected_; }
  std::string_view format_name() const;

 private:
  using file_traits = node_numbering::file_traits;

  const node_numbering& numbering_at(std::size_t end) const { return numberings_[end % numberings_.size()]; }

  /// Only the first call has an effect.
  void start_numbering(std::array<file_traits, 2> ends);

  std::array<id_source, 2> id_sources(std::array<std::size_t, 2> columns) const;
  void read_as(import_options::file_format format, input_file file);
  std::uint64_t read_table(table& source, bool positions);
  void read_text(input_file file);
  void read_npy(input_file file, bool by_columns);
  void read_matrix_market(input_file file);
  void read_metis(const input_file& file);

  /// For a format that holds a whole graph, with its own size.
  void require_whole_graph(const input_file& file, std::string_view format) const;

  std::array<std::string, 2> node_types_;
  const import_options& options_;
  dataset_editor& editor_;
  imported_rows rows_;
  std::vector<feature_values> node_features_;
  std::vector<node_numbering> numberings_;  ///< One for each distinct node type.
  std::optional<import_options::file_format> first_format_;
  std::size_t files_ = 0;
  std::optional<snap_header> declared_;
  bool undirected_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/edge_files.ipp>
#endif
