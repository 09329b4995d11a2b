#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/text/metis_lines.hpp>
#include <gangway/graph/detail/import/imported_rows.hpp>

namespace gangway::detail {

/// Reads a METIS graph in one pass. The file lists each edge at both of its ends; it is kept once, from the lower
/// vertex to the higher.
class metis_import {
 public:
  /// Reads the header. `file` must outlive it.
  metis_import(const input_file& file, std::filesystem::path scratch);

  std::int64_t vertices() const { return vertices_; }

  void read(imported_rows& edges, std::vector<feature_values>& node_features, const progress_callback& on_progress);

 private:
  static constexpr std::string_view blank_line_hint = "A blank line is a vertex with no neighbours";
  static constexpr std::uint64_t max_ranges = 1 << 16;

  /// Weights on their way to a feature, if the graph has that feature.
  struct weight_buffer {
    feature_values* feature = nullptr;
    std::vector<std::int32_t> values;

    void add(std::int64_t weight);
    void flush();
  };

  bool next_line_with_numbers();

  void read_header(std::uint64_t file_bytes);

  void read_vertex(std::int64_t vertex, imported_rows& edges);

  void flush_edges(imported_rows& edges);

  void check_edges() const;

  metis_lines lines_;
  std::filesystem::path scratch_;
  std::uint64_t header_line_ = 0;
  std::int64_t vertices_ = 0;
  std::int64_t edges_ = 0;
  std::int64_t weights_per_vertex_ = 0;
  bool has_sizes_ = false;
  bool has_edge_weights_ = false;

  std::vector<std::int64_t> sources_;
  std::vector<std::int64_t> destinations_;
  weight_buffer sizes_;
  weight_buffer vertex_weights_;
  weight_buffer edge_weights_;
  std::int64_t edges_found_ = 0;
  /// One for each range of vertices. An edge's hash is added to the range of its lower vertex when that vertex lists
  /// it, and subtracted when the higher one does, so all sums end at 0 if the graph is symmetric.
  std::vector<std::uint64_t> checksums_ = std::vector<std::uint64_t>(max_ranges);
  std::vector<std::uint64_t> first_lines_;  ///< The line on which each range begins.
  std::int64_t vertices_per_range_ = 1;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/metis_import.ipp>
#endif
